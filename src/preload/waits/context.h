/* The registers of the code that a signal interrupted. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

struct registers {
    const char *instruction, *stack;
    const void *general, *vector;
    size_t general_size, vector_size;
};

static inline struct registers context_registers(const ucontext_t *context)
{
    const mcontext_t *saved = &context->uc_mcontext;
    const char *stack = (const char *)saved->gregs[REG_RSP];
    return (struct registers){.instruction = (const char *)saved->gregs[REG_RIP],
                              .stack = stack,
                              .general = saved->gregs,
                              .general_size = (REG_RIP + 1) * sizeof saved->gregs[0],
                              .vector = saved->fpregs->_xmm,
                              .vector_size = sizeof saved->fpregs->_xmm};
}

/* Where the interrupted function returns to, if it was stopped before its first instruction. */
static inline const void *context_caller(const ucontext_t *context)
{
    return *(const void *const *)context->uc_mcontext.gregs[REG_RSP];
}

struct blocked_call {
    long long number;                 /* -EINTR if the signal has ended the call */
    unsigned long long first, second; /* arguments */
};

/* Whether the signal found the code waiting in a system call. The instruction leaves its own end in
 * RCX, and the kernel steps back over it to restart the call. */
static inline bool context_was_blocked(const ucontext_t *context, struct blocked_call *call)
{
    enum { INSTRUCTION_BYTES = 2 };
    const greg_t *saved = context->uc_mcontext.gregs;
    *call = (struct blocked_call){saved[REG_RAX], (unsigned long long)saved[REG_RDI],
                                  (unsigned long long)saved[REG_RSI]};
    return saved[REG_RCX] == saved[REG_RIP] + (call->number == -EINTR ? 0 : INSTRUCTION_BYTES);
}

/* For a page fault. */
static inline bool context_was_writing(const ucontext_t *context)
{
    enum { WRITE_BIT = 2 };
    return context->uc_mcontext.gregs[REG_ERR] & WRITE_BIT;
}
