/* A system call at which a thread has been stopped. Its handler returns the call's result, which
 * for a failure is a negated errno, or TRAP_TO_KERNEL to let it run as the handler has left it. */
#pragma once

#include "overlay/supervisor/tracee.h"
#include "overlay/tree/walk.h"

#define TRAP_TO_KERNEL LONG_MIN

struct trap;

/* Arguments are counted from 1 here, so that 0 is none. */
struct trap_row {
    int number;
    long (*handle)(struct trap *trap);
    int path;
    bool at;   /* a folder's descriptor comes before each path */
    int flags; /* AT_ flags, or those of open */
    bool no_follow;
    int by_path; /* for a call on a descriptor, the one that takes a path in its place */
    struct {
        int argument; /* if not 0, the call stops only when this has the value */
        uint32_t value;
    } only;
    bool lacks; /* it stops instead when that argument has none of the value's bits */
    bool has;   /* or when it has any */
};

struct trap {
    struct tracee *tracee;
    const struct trap_row *row;
    const struct viewpoint *viewpoint;
    struct user_regs_struct registers;
    uint64_t stack; /* the lowest address in use */
    bool changed;
};

/* Begins one from the thread's registers. Returns false if it has been killed. */
bool trap_begin(struct trap *trap, struct tracee *tracee);

/* Writes the registers for the handler's answer. */
void trap_end(struct trap *trap, long answer);

/* Call this when an awaited call has returned. The program gets its registers back, and the
 * result that this returns. */
long trap_finish(struct tracee *tracee, long result);

/* These count from 0. */
uint64_t trap_argument(const struct trap *trap, int index);
void trap_set_argument(struct trap *trap, int index, uint64_t value);

void trap_set_call(struct trap *trap, int number);

/* With these two, a thread makes a call of ours, and then its own afresh. */
void trap_prepare_call(struct trap *trap, int number, const int64_t arguments[6]);
void trap_end_borrowed(struct trap *trap, struct tracee_sequel sequel);

/* The argument that comes `distance` after the row's path. */
uint64_t trap_after_path(const struct trap *trap, int distance);

unsigned trap_flags(const struct trap *trap);

/* Puts bytes below the thread's stack for the length of the call. Returns their address, or 0. */
uint64_t trap_push(struct trap *trap, const void *bytes, size_t size);

long trap_copy_out(struct trap *trap, uint64_t address, const void *bytes, size_t size);

void trap_follow_up(struct trap *trap, struct tracee_sequel sequel);

/* These walk a path of the call, and return 0 or a negated errno. `argument` counts from 1. */
long trap_walk(struct trap *trap, int argument, enum walk_mode mode, struct spot *spot);

/* Finds the file that the row's path or descriptor and flags name, which must exist. */
long trap_find(struct trap *trap, struct spot *spot);

/* Lets the kernel run the call on `host` in place of a path. */
long trap_redirect(struct trap *trap, int argument, const char *host);

/* The same for the spot's file, if the kernel would not come to it by itself. */
long trap_pass(struct trap *trap, int argument, const struct spot *spot);
