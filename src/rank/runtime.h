/* What the layer that runs a real program adds to ranks. A replay has none of it. */
#pragma once

#include "rank/rank.h"

struct rank_runtime {
    bool (*init)(GError **error); /* at the end of ranks_init */
    void (*resume)(void);         /* on the running rank's fiber, as it gets the processor */
    void (*suspend)(void);        /* and as it gives it up */
    void (*flush_output)(void);
    const char *(*working_folder)(void); /* NULL if it is still the simulator's */
    void (*spend_on_files)(void);        /* what debt.files stands for */
    void (*give_notices)(void);          /* as a rank that has debt.notices enters its program */
    void (*touch)(void *bytes, size_t size, bool write); /* see rank_touch_memory */
};

/* Call it before ranks_init. */
void ranks_set_runtime(const struct rank_runtime *runtime);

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
