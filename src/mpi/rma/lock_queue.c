#include "mpi/rma/lock_queue.h"

#include "mpi/core/describe.h"

struct lock_waiter {
    struct lock_waiter *next;
    struct rma_operation *operation;
    struct engine_mark mark;
};

struct line {
    struct lock_waiter *first, *last;
};

struct lock_queue {
    struct line requests;
    struct line followers; /* operations whose origin's request is among them */
};

static struct pool waiters = POOL_OF(struct lock_waiter);

static void join(struct line *line, struct lock_waiter *waiter)
{
    waiter->next = NULL;
    *(line->first ? &line->last->next : &line->first) = waiter;
    line->last = waiter;
}

/* NULL for a message of an eager MPI_Win_lock_all. */
static struct peer *peer_of(const struct rma_operation *operation)
{
    return operation->needs_lock == NEEDS_LOCK_OF_ALL
               ? NULL
               : peers_find(&operation->origin->peers, window_rank(operation->target));
}

static bool is_exclusive(const struct rma_operation *operation)
{
    return operation->needs_lock == NEEDS_EXCLUSIVE_LOCK;
}

static bool is_free_for(const struct rma_operation *operation)
{
    int holders = operation->target->lock_holders;
    return is_exclusive(operation) ? holders == 0 : holders != LOCK_HELD_EXCLUSIVELY;
}

static void grant(struct rma_operation *operation, struct peer *peer)
{
    struct rma_window *target = operation->target;
    target->lock_holders =
        is_exclusive(operation) ? LOCK_HELD_EXCLUSIVELY : target->lock_holders + 1;
    if (peer)
        peer->lock = PEER_LOCKED;
}

void lock_queue_enter(struct rma_operation *operation)
{
    struct rma_window *target = operation->target;
    struct peer *peer = peer_of(operation);
    bool asks = !peer || peer->lock == PEER_WANTED;
    if (!asks && peer->lock == PEER_LOCKED) {
        target_admit(operation);
        return;
    }
    if (asks && is_free_for(operation) &&
        !(target->contended && target->lock_queue->requests.first)) {
        grant(operation, peer);
        target_admit(operation);
        return;
    }
    if (!target->contended)
        target->lock_queue = g_new0(struct lock_queue, 1);
    target->contended = true;
    if (peer)
        peer->lock = PEER_QUEUED;
    struct lock_waiter *waiter = pool_take(&waiters);
    *waiter = (struct lock_waiter){NULL, operation, engine_mark()};
    join(asks ? &target->lock_queue->requests : &target->lock_queue->followers, waiter);
}

static void resume(struct lock_waiter *waiter)
{
    struct rma_operation *operation = waiter->operation;
    engine_mark_resume(waiter->mark, CAUSE_LOCK_WAIT);
    pool_give(&waiters, waiter);
    target_admit(operation);
}

static void resume_followers(struct lock_queue *queue)
{
    struct lock_waiter *waiter = queue->followers.first;
    queue->followers.first = NULL;
    while (waiter) {
        struct lock_waiter *next = waiter->next;
        if (peer_of(waiter->operation)->lock == PEER_LOCKED)
            resume(waiter);
        else
            join(&queue->followers, waiter);
        waiter = next;
    }
}

void lock_queue_release(struct rma_window *target)
{
    target->lock_holders = MAX(target->lock_holders - 1, 0);
    struct lock_queue *queue = target->contended ? target->lock_queue : NULL;
    if (!queue || !queue->requests.first || !is_free_for(queue->requests.first->operation))
        return;
    struct engine_mark own = engine_mark();
    while (queue->requests.first && is_free_for(queue->requests.first->operation)) {
        struct lock_waiter *waiter = queue->requests.first;
        queue->requests.first = waiter->next;
        grant(waiter->operation, peer_of(waiter->operation));
        target_report_wait(waiter->operation, RMA_WAIT_LOCK, waiter->mark.time, engine_now());
        resume(waiter);
    }
    resume_followers(queue);
    engine_mark_resume(own, CAUSE_SOFTWARE);
}

static bool holds(const struct rma_window *origin, const struct rma_window *target)
{
    const struct peer *peer = peers_find(&origin->peers, window_rank(target));
    return (peer && peer->lock == PEER_LOCKED) ||
           (origin->epoch == EPOCH_LOCK_ALL && !origin->locks_lazily && !origin->all_unchecked);
}

/* The search is linear, so its answer is kept for the many ranks that wait for one lock. */
static const struct rma_window *holder_of(const struct rma_window *target)
{
    static const struct rma_window *asked, *holder;
    if (asked == target && holder && holds(holder, target))
        return holder;
    asked = target;
    for (int rank = 0; rank < target->shared->size; rank++)
        if (holds(holder = window_member(target, rank), target))
            return holder;
    return holder = NULL;
}

int lock_queue_describe(const struct rma_operation *operation, GString *text)
{
    const struct rma_window *target = operation->target, *holder = holder_of(target);
    g_string_append_printf(text, "%s lock on rank %d's window",
                           is_exclusive(operation) ? "an exclusive" : "a shared",
                           describe_rank(target->place.rank));
    if (!holder)
        return target->place.rank;
    g_string_append_printf(text, ", which rank %d holds", describe_rank(holder->place.rank));
    return holder->place.rank;
}
