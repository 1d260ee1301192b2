/* An operation at its target. It waits in turn for the target's attention, for its lock, for
 * earlier accumulates of its origin, and for the unit that serves it. */
#include "mpi/rma/operation.h"

#include "mpi/rma/cache.h"
#include "mpi/rma/cost.h"
#include "mpi/rma/lock_queue.h"
#include "mpi/rma/prefetch.h"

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
    if (!cost_has_thread())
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
    if (cost_has_thread())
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
    operation_reply(operation);
}

static void serve(struct rma_operation *operation)
{
    if (!operation->software && !operation_is_atomic(operation)) {
        take_effect(operation);
        return;
    }
    struct rma_window *target = operation->target;
    sim_time now = engine_now(), start = MAX(now, target->busy_until);
    sim_time service = cost_of_service(operation);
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
        follower->behind = false;
        return follower->held ? follower : NULL;
    }
    struct peers *peers = &operation->origin->peers;
    struct peer *peer = peers_find(peers, window_rank(operation->target));
    peer->last_accumulate = NULL;
    peers_tidy(peers, peer);
    return NULL;
}

void target_admit(struct rma_operation *operation)
{
    operation->needs_lock = false;
    if (operation->behind) {
        operation->held = true;
        return;
    }
    while (operation) {
        struct rma_operation *next = operation->ordered ? pass_turn(operation) : NULL;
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

void target_receive(struct rma_operation *operation)
{
    target_attend(operation, pass_lock);
}
