/* A rank's wait for something that one of its children or a notice may bring about. Those come in
 * simulated time, so the rank must not block in the kernel. */
#pragma once

#include "event/posix.h"
#include "rank/rank.h"

#include <time.h>

struct vigil {
    /* It is also called from events, so it must not use the program's globals. NULL for a sleep. */
    bool (*is_over)(void *arg);
    void *arg;
    sim_time deadline;
    const void *caller;
    bool is_for_signal; /* and for nothing else */
    bool restarts;      /* after a signal's handler that has SA_RESTART */
};

enum vigil_end {
    VIGIL_OVER,
    VIGIL_TIMED_OUT,
    VIGIL_INTERRUPTED, /* a signal's handler has run */
    VIGIL_NEEDLESS,    /* nothing more can come in simulated time, so the kernel may as well wait */
};

/* Call these as the program. They keep errno. */

/* Whether the caller is a rank that has to wait in this way. */
bool vigil_is_needed(void);

/* Whether it has to sleep in this way too. */
bool vigil_may_be_interrupted(void);

enum vigil_end vigil_keep(struct vigil vigil);

/* Whether it is over. If not, a moment passes, so that a loop of these sees time go by. */
bool vigil_glance(struct vigil vigil);

/* TIME_NEVER for NULL. */
sim_time vigil_deadline(const struct timespec *timeout);
struct timespec vigil_time_left(sim_time deadline);

/* Call the rest in the simulator. */

/* Waits for the next thing that happens, whatever that is. */
void vigil_await_news(void);

/* Something has happened for the rank, for which a replay waits by making the call `cause`. */
void vigil_tell(struct rank *rank, struct posix_call cause, bool more_will_come);

/* The same for what a replay takes as the end of a sleep. */
void vigil_wake(struct rank *rank);

/* Whether the rank, or any, waits for more than time. */
bool vigil_is_kept(const struct rank *rank);
bool vigils_are_kept(void);
