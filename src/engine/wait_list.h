/* Wait lists, and joins built on them. Nothing here fails, or switches fibers: a waiter is a
 * callback. A rank blocks on either through rank_wait and rank_join. */
#pragma once

#include "engine/engine.h"

/* In order of arrival. All zeros is an empty one. It must stay in place while it has waiters. */
struct wait_list {
    GQueue waiters;
};

/* It lasts until it is woken or cancelled. */
struct waiter {
    /* What it waits for, if the list's owner picks whom to wake. */
    int64_t amount;
    void *subject;

    /* The rest is private. */
    GList link;
    struct wait_list *list; /* NULL once it has left */
    struct callback resume;
    bool has_timer, charged;
    enum cause cause;
    struct engine_mark mark;
};

/* When it is woken, `resume` runs as a new event. The critical path of that leads back to here,
 * with the wait charged to `cause`. */
struct waiter *wait_list_wait(struct wait_list *list, enum cause cause, struct callback resume);

/* The same, but `resume` runs at once, as part of whatever wakes it. */
struct waiter *wait_list_add(struct wait_list *list, struct callback resume);

/* Wakes the first waiter, if there is one. */
void wait_list_signal(struct wait_list *list);

/* Wakes all that wait now. The last of them may free the list. */
void wait_list_broadcast(struct wait_list *list);

/* Both give NULL past the last. */
static inline struct waiter *wait_list_first(const struct wait_list *list)
{
    return list->waiters.head ? list->waiters.head->data : NULL;
}

static inline struct waiter *waiter_next(const struct waiter *waiter)
{
    return waiter->link.next ? waiter->link.next->data : NULL;
}

void waiter_wake(struct waiter *waiter);

/* Wakes it then, after a delay for `cause`, if it still waits. At most once for a waiter. */
void waiter_set_deadline(struct waiter *waiter, sim_time deadline, enum cause cause);

/* Drops one from wait_list_add without waking it. */
void waiter_cancel(struct waiter *waiter);

/* Wakes its waiters each time that the last of its branches has run. All zeros has no branches. */
struct join {
    int pending;
    struct wait_list waiters;
};

/* Adds a branch, which must run exactly once. */
struct callback join_branch(struct join *join);

/* What a branch does, for those that were counted in `pending` from the start. */
void join_arrive(void *arg);

/* Runs `next` as part of the last branch, or now if none is pending. It may free the join. */
void join_then(struct join *join, struct callback next);

/* A join for which the caller has no room. Once it is closed and its branches have run, it frees
 * itself, and `done` runs as a new event. */
struct join *join_open(struct callback done);
void join_close(struct join *join);
