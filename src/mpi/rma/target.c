/* An operation at its target. It waits in turn for the target's attention, for its lock, for
 * earlier accumulates of its origin, and for the unit that serves it. */
#include "mpi/rma/operation.h"

#include "mpi/rma/cache.h"
#include "mpi/rma/lock_queue.h"
#include "mpi/rma/prefetch.h"
#include "mpi/rma/route.h"

struct attention {
    struct rma_operation *operation;
    void (*next)(struct rma_operation *);
    sim_time since;
};

static struct pool attentions = POOL_OF(struct attention);

void target_report_wait(const struct rma_operation *operation, enum rma_wait reason, sim_time since,
                        sim_time until)
{
    if (until == since)
        return;
    if (reason != RMA_WAIT_QUEUE)
        process_waited_until(window_process(operation->origin), until);
    rma_wait_event_emit(&(struct rma_wait_event){
        reason, operation->origin->place.rank, operation->target->place.rank,
        operation->origin->shared->id, operation->site, since, until});
}

static void on_attention(void *arg)
{
    struct attention attention = *(struct attention *)arg;
    pool_give(&attentions, arg);
    if (mpi.settings->rma_progress != RMA_PROGRESS_THREAD)
        target_report_wait(attention.operation, RMA_WAIT_PROGRESS, attention.since, engine_now());
    attention.next(attention.operation);
}

void target_attend(struct rma_operation *operation, void (*next)(struct rma_operation *))
{
    if (!operation->software) {
        next(operation);
        return;
    }
    struct attention *attention = pool_take(&attentions);
    *attention = (struct attention){operation, next, engine_now()};
    struct callback attended = CALLBACK(on_attention, attention);
    if (mpi.settings->rma_progress == RMA_PROGRESS_THREAD)
        engine_after(mpi.settings->rma_thread_delay, CAUSE_SOFTWARE, attended);
    else
        process_on_progress(window_process(operation->target), attended);
}

static void take_effect(void *arg)
{
    struct rma_operation *operation = arg;
    if (operation->kind == RMA_UNLOCK)
        lock_queue_release(operation->target);
    else if (operation->carrier)
        cache_carrier_served(operation);
    else if (operation->kind != RMA_LOCK)
        payload_apply(operation);
    route_reply(operation);
}

static sim_time service_time(const struct rma_operation *operation)
{
    const struct settings *set = mpi.settings;
    int64_t bytes = operation_bytes(operation);
    sim_time combining =
        operation_is_atomic(operation) ? time_for_bytes(bytes, set->rma_accumulate_bandwidth) : 0;
    if (!operation->software)
        return set->rma_atomic_time + combining;
    return set->rma_handler_time + combining + payload_packing_time(&operation->remote, bytes);
}

static void serve(struct rma_operation *operation)
{
    if (!operation->software && !operation_is_atomic(operation)) {
        take_effect(operation);
        return;
    }
    struct rma_window *target = operation->target;
    sim_time now = engine_now(), start = MAX(now, target->busy_until);
    sim_time service = service_time(operation);
    target_report_wait(operation, RMA_WAIT_QUEUE, now, start);
    target->busy_until = start + service;
    const struct delay parts[] = {{start - now, CAUSE_LOCK_WAIT}, {service, CAUSE_SOFTWARE}};
    engine_after_parts(parts, G_N_ELEMENTS(parts), CALLBACK(take_effect, operation));
    engine_expect(&operation_in_effect);
}

/* Returns the next accumulate of the same origin, if it has arrived and waits for this one. */
static struct rma_operation *pass_turn(struct rma_operation *operation)
{
    struct rma_operation *follower = operation->follower;
    if (follower) {
        bool held = follower->turn == TURN_HELD;
        follower->turn = TURN_NEXT;
        return held ? follower : NULL;
    }
    struct peers *peers = &operation->origin->peers;
    struct peer *peer = peers_find(peers, operation->target->rank);
    peer->last_accumulate = NULL;
    peers_tidy(peers, peer);
    return NULL;
}

void target_admit(struct rma_operation *operation)
{
    operation->needs_lock = NEEDS_NO_LOCK;
    if (operation->turn == TURN_BEHIND) {
        operation->turn = TURN_HELD;
        return;
    }
    while (operation) {
        struct rma_operation *next = operation->turn == TURN_ANY ? NULL : pass_turn(operation);
        serve(operation);
        operation = next;
    }
}

static void pass_lock(struct rma_operation *operation)
{
    if (operation->needs_lock)
        lock_queue_enter(operation);
    else
        target_admit(operation);
}

void target_receive(void *operation)
{
    target_attend(operation, pass_lock);
}
