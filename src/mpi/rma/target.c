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

/* One that waits for a core or a lock keeps its turn until it is done, since the next may go by
 * another way and overtake it. */
static bool keeps_turn(const struct rma_operation *operation)
{
    return operation->software || operation->guarded;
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
    struct rma_operation *next =
        operation->turn != TURN_ANY && keeps_turn(operation) ? pass_turn(operation) : NULL;
    route_reply(operation);
    if (next)
        target_admit(next);
}

static sim_time service_time(const struct rma_operation *operation)
{
    const struct settings *set = mpi.settings;
    int64_t bytes = operation_bytes(operation);
    sim_time combining =
        operation_is_atomic(operation) ? time_for_bytes(bytes, set->rma_accumulate_bandwidth) : 0;
    if (!operation->software)
        return set->rma_atomic_time + combining;
    return (operation->emulated ? 0 : set->rma_handler_time) +
           route_of(operation)->costs->overhead + combining +
           payload_packing_time(&operation->remote, bytes);
}

/* Takes a turn at the target's unit for atomics, and returns when that begins. */
static sim_time take_unit(struct rma_window *target, sim_time duration)
{
    sim_time start = MAX(engine_now(), target->busy_until);
    target->busy_until = start + duration;
    return start;
}

/* A rank that finds the mutex held goes to sleep, and nobody has the mutex while it wakes. One that
 * was not the last to hold it waits for the cache lines of the mutex and of the data. */
static sim_time take_mutex(const struct rma_operation *operation, sim_time duration)
{
    struct node_mutex *mutex =
        &window_member(operation->target, operation->target->first_on_node)->mutex;
    sim_time start =
        mutex->free > engine_now() ? mutex->free + mpi.settings->rma_mutex_wait_time : engine_now();
    if (mutex->holder != operation->origin->rank)
        start += route_round_trip(operation);
    *mutex = (struct node_mutex){start + duration, operation->origin->rank};
    return start;
}

/* An atomic also waits for those that the target's unit has under way. */
static sim_time take_core(const struct rma_operation *operation, sim_time duration)
{
    struct process *process = window_process(operation->target);
    if (operation_is_atomic(operation))
        process->core_free = MAX(process->core_free, operation->target->busy_until);
    return process_occupy_core(process, duration);
}

/* Queues it for what serves it, and returns when its service begins. */
static sim_time reserve(const struct rma_operation *operation, sim_time service)
{
    const struct settings *set = mpi.settings;
    if (operation->software && set->rma_progress != RMA_PROGRESS_THREAD)
        return take_core(operation, service);
    if (operation->guarded && set->rma_atomic_lock == RMA_ATOMIC_LOCK_NODE)
        return take_mutex(operation, service);
    /* Its lock is held while the grant, the operation, the reply and the release travel. */
    if (operation->guarded && route_of(operation)->through_nic)
        service += 2 * route_round_trip(operation);
    return take_unit(operation->target, service);
}

static void serve(struct rma_operation *operation)
{
    if (!operation->software && !operation_is_atomic(operation)) {
        take_effect(operation);
        return;
    }
    sim_time now = engine_now(), service = service_time(operation);
    sim_time start = reserve(operation, service);
    target_report_wait(operation, RMA_WAIT_QUEUE, now, start);
    const struct delay parts[] = {{start - now, CAUSE_LOCK_WAIT}, {service, CAUSE_SOFTWARE}};
    engine_after_parts(parts, G_N_ELEMENTS(parts), CALLBACK(take_effect, operation));
    engine_expect(&operation_in_effect);
}

void target_admit(struct rma_operation *operation)
{
    operation->needs_lock = NEEDS_NO_LOCK;
    if (operation->turn == TURN_BEHIND) {
        operation->turn = TURN_HELD;
        return;
    }
    while (operation) {
        bool passes = operation->turn != TURN_ANY && !keeps_turn(operation);
        struct rma_operation *next = passes ? pass_turn(operation) : NULL;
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
