/* What the running rank's program changes in memory, wherever that lies. The processor is made to
 * stop after each instruction, which takes some microseconds, so the cost follows the length of the
 * code and not the size of the heap. The rank's stack is left out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

struct footprint {
    int64_t budget; /* instructions that may yet be followed */
    /* A sum over the words written, so that what is changed and changed back cancels. */
    uint64_t change;
    /* It ran out, or the program did what memory does not show, such as a system call. */
    bool is_lost;
};

bool footprint_finds_debugger(void);

/* `budget` is in instructions. Under a debugger, which would take the stops, it is lost at once. */
struct footprint footprint_new(int64_t budget);

static inline bool footprint_is_empty(const struct footprint *footprint)
{
    return !footprint->is_lost && footprint->change == 0;
}

/* Follows the program from the return of this call. */
void footprint_follow(struct footprint *footprint);

/* Follows the code that a signal has interrupted, until its registers are the same again. */
void footprint_follow_round(struct footprint *footprint, ucontext_t *context);

/* The one that is being followed, or NULL. */
extern struct footprint *volatile footprint_followed;

/* Ends that, when the program has come into the simulator. */
void footprint_stop(void);

/* For the handler of SIGTRAP, after one instruction. */
void footprint_take_step(ucontext_t *context);
