/* Waiting inside the storage models: for a turn, for several things, and for a busy server. */
#pragma once

#include "engine/engine.h"

struct waiter {
    GList link; /* its data is the waiter */
    struct callback resume;
    struct engine_mark mark;
};

void waiter_park(GQueue *queue, struct waiter *waiter, struct callback resume);

/* Takes it off the queue and resumes it in a new event, with its wait charged to `cause`. */
void waiter_wake(GQueue *queue, struct waiter *waiter, enum cause cause);

/* Runs `done` once all its branches have run, and join_close has been called. */
struct join *join_open(struct callback done);
struct callback join_branch(struct join *join);
void join_close(struct join *join);

/* Books a resource that serves in order of arrival, and returns when the service starts. */
static inline sim_time book_turn(sim_time *free_at, sim_time duration)
{
    sim_time start = MAX(*free_at, engine_now());
    *free_at = start + MIN(duration, TIME_LIMIT);
    return start;
}
