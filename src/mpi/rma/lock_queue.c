#include "mpi/rma/lock_queue.h"

#include "engine/wait_list.h"
#include "mpi/core/describe.h"

/* The subject of a waiter. */
struct queued {
    struct rma_operation *operation;
    struct engine_mark mark;
};

struct lock_queue {
    struct wait_list requests;
    struct wait_list followers; /* operations whose origin's request is among them */
};

static struct pool queued_pool = POOL_OF(struct queued);

/* NULL for a message of an eager MPI_Win_lock_all. */
static struct peer *peer_of(const struct rma_operation *operation)
{
    return operation->needs_lock == NEEDS_LOCK_OF_ALL
               ? NULL
               : peers_find(&operation->origin->peers, operation->target->rank);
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

static void resume(void *arg)
{
    struct queued queued = *(struct queued *)arg;
    pool_give(&queued_pool, arg);
    engine_mark_resume(queued.mark, CAUSE_LOCK_WAIT);
    target_admit(queued.operation);
}

static const struct queued *first_request(const struct rma_window *target)
{
    struct waiter *first =
        target->contended ? wait_list_first(&target->lock_queue->requests) : NULL;
    return first ? first->subject : NULL;
}

void lock_queue_enter(struct rma_operation *operation)
{
    struct rma_window *target = operation->target;
    struct peer *peer = peer_of(operation);
    bool asks = !peer || peer->lock == PEER_WANTED;
    if (asks ? is_free_for(operation) && !first_request(target) : peer->lock == PEER_LOCKED) {
        if (asks)
            grant(operation, peer);
        target_admit(operation);
        return;
    }
    if (!target->contended)
        target->lock_queue = g_new0(struct lock_queue, 1);
    target->contended = true;
    if (peer)
        peer->lock = PEER_QUEUED;
    struct queued *queued = pool_take(&queued_pool);
    *queued = (struct queued){operation, engine_mark()};
    struct wait_list *list = asks ? &target->lock_queue->requests : &target->lock_queue->followers;
    wait_list_add(list, CALLBACK(resume, queued))->subject = queued;
}

static void resume_followers(const struct lock_queue *queue)
{
    for (struct waiter *waiter = wait_list_first(&queue->followers), *next; waiter; waiter = next) {
        next = waiter_next(waiter);
        if (peer_of(((struct queued *)waiter->subject)->operation)->lock == PEER_LOCKED)
            waiter_wake(waiter);
    }
}

void lock_queue_release(struct rma_window *target)
{
    target->lock_holders = MAX(target->lock_holders - 1, 0);
    const struct queued *first = first_request(target);
    if (!first || !is_free_for(first->operation))
        return;
    struct engine_mark own = engine_mark();
    for (; first && is_free_for(first->operation); first = first_request(target)) {
        grant(first->operation, peer_of(first->operation));
        target_report_wait(first->operation, RMA_WAIT_LOCK, first->mark.time, engine_now());
        wait_list_signal(&target->lock_queue->requests);
    }
    resume_followers(target->lock_queue);
    engine_mark_resume(own, CAUSE_SOFTWARE);
}

static bool holds(const struct rma_window *origin, const struct rma_window *target)
{
    const struct peer *peer = peers_find(&origin->peers, target->rank);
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
