/* What the layer that runs a real program adds to ranks. A replay has none of it. */
#pragma once

#include "rank/rank.h"
#include <sys/types.h>

struct rank_runtime {
    bool (*choose_isolation)(GError **error); /* it may set ranks_are_processes */
    bool (*init)(GError **error);             /* at the end of ranks_init */
    pid_t (*make_process)(struct rank *rank); /* as fork; the child dies with home */
    void (*begin_at_home)(void);              /* when all ranks have theirs */
    void (*resume)(void);  /* on the running rank's fiber, as it gets the processor */
    void (*suspend)(void); /* and as it gives it up */
    void (*flush_output)(void);
    const char *(*working_folder)(void); /* NULL if it is still the simulator's */
    void (*spend_on_files)(void);        /* what debt.files stands for */
    void (*give_notices)(void);          /* as a rank that has debt.notices enters its program */
    void (*touch)(void *bytes, size_t size, bool write); /* see rank_touch_memory */
};

/* Call it before ranks_init. */
void ranks_set_runtime(const struct rank_runtime *runtime);

/* What a rank's new process does for the rest of its life, on the stack that it began with. */
_Noreturn void rank_serve(struct rank *rank);

/* The rank whose process this is. NULL at home, and where ranks are fibers. */
extern struct rank *rank_of_process;

/* The rank for which a thread of a program runs, whatever the simulator is doing meanwhile. */
static inline struct rank *rank_of_thread(void)
{
    return rank_of_process ? rank_of_process : rank_current;
}

/* Call this before the rank starts a thread or a child, which would be bound to one core. */
void rank_release_core(void);

/* Whether the program may go on past a call that is yet to be made. If so, the second notes what
 * makes such calls, and returns the computing that goes before this one. The third makes them, if
 * there are any, and may block; `site` is that of the call which the rank has come to, if known. */
bool rank_may_run_ahead(void);
struct work rank_run_ahead(site_id site, struct callback calls);
void rank_catch_up(site_id site);

/* 0 where ranks are fibers. */
pid_t rank_process_id(const struct rank *rank);

/* Whether this thread runs a rank's program. It is never true on a thread that a rank started. */
extern __thread bool rank_in_program __attribute__((tls_model("initial-exec")));

/* How often any rank has entered the simulator, for a watchdog to see that a rank has not. */
extern volatile uint64_t rank_simulator_entries;

/* The running rank is about to start a thread. From then on one thread at a time is in the
 * simulator. */
void ranks_expect_threads(void);

/* Waits a moment of real time, in which the running rank's threads may enter the simulator. */
void rank_pause_for_threads(void);

/* Counts real time as computing that the running rank has done, if compute.mode is measured. */
void rank_add_computing(double seconds);

/* Leaves out the computing that the running rank has done since it last settled. */
void rank_forget_computing(void);

/* Calls from the code in [begin, end) are made on behalf of that code's own caller. */
void ranks_add_binding(const void *begin, const void *end);
bool rank_is_in_binding(const void *address);

/* The first call site outside the bindings and for which `wanted` holds, from the running code's
 * callers. `address` is the innermost one to consider. */
const void *rank_find_caller(const void *address, bool (*wanted)(const void *address));
