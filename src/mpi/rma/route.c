#include "mpi/rma/route.h"

#include "models/network/network.h"
#include "models/node/node.h"
#include "mpi/rma/device.h"
#include "mpi/rma/hardware.h"
#include "mpi/rma/prefetch.h"

static struct route_costs nic, node, mapped;

static route_plan plan_for_nic, plan_mapped, plan_in_node, plan_for_software;
static operation_step send_request, on_arrived, send_reply, on_replied;

const struct rma_route rma_routes[] = {
    [ROUTE_NIC] = {"nic", &nic, plan_for_nic, .through_nic = true},
    [ROUTE_MAPPED] = {"mapped", &mapped, plan_mapped, .origin_copies = true},
    [ROUTE_IN_NODE] = {"in_node", &node, plan_in_node, .through_nic = false},
};

void rma_routes_init(void)
{
    const struct settings *set = mpi.settings;
    nic = (struct route_costs){.overhead = set->rma_overhead,
                               .software_overhead = set->rma_software_overhead,
                               .eager_overhead = set->rma_eager_overhead,
                               .rendezvous_overhead = set->rma_rendezvous_overhead,
                               .completion_time = set->rma_completion_time,
                               .inline_limit = set->rma_inline_limit,
                               .eager_limit = set->rma_eager_limit,
                               .bounce_bandwidth = set->rma_bounce_bandwidth};
    node = (struct route_costs){.overhead = set->rma_node_overhead,
                                .software_overhead = set->rma_node_software_overhead,
                                .eager_overhead = set->rma_node_eager_overhead,
                                .rendezvous_overhead = set->rma_node_rendezvous_overhead,
                                .inline_limit = set->rma_node_inline_limit,
                                .eager_limit = set->rma_node_eager_limit,
                                .bounce_bandwidth = set->rma_node_bounce_bandwidth};
    mapped = node;
    /* The protocols are then those of the other windows' messages. */
    if (set->rma_shared_memory == RMA_SHARED_MEMORY_ALLOCATED) {
        mapped.eager_limit = 0;
        mapped.rendezvous_overhead = 0;
    }
}

enum route_id route_between(const struct rma_window *origin, const struct rma_window *target,
                            enum rma_kind kind, bool needs_lock)
{
    enum rma_shared_memory_choice sharing = mpi.settings->rma_shared_memory;
    if (origin->place.host != target->place.host ||
        (sharing == RMA_SHARED_MEMORY_OFF && origin != target))
        return ROUTE_NIC;
    bool reaches = sharing == RMA_SHARED_MEMORY_ON || origin->shared->memory || origin == target;
    return reaches && hardware_maps(kind, needs_lock) ? ROUTE_MAPPED : ROUTE_IN_NODE;
}

static sim_time plan_for_nic(struct rma_operation *operation)
{
    int64_t runs = payload_runs(&operation->remote);
    if (!hardware_serves(operation, runs == 1))
        return plan_for_software(operation);
    operation->guarded =
        mpi.settings->rma_atomic_lock == RMA_ATOMIC_LOCK_TARGET && operation_is_atomic(operation);
    return (runs - 1) * nic.overhead + (operation->guarded ? route_round_trip(operation) : 0);
}

static sim_time plan_mapped(struct rma_operation *operation)
{
    operation->guarded =
        mpi.settings->rma_atomic_lock != RMA_ATOMIC_LOCK_NONE && operation_is_atomic(operation);
    return payload_packing_time(&operation->remote, operation_bytes(operation));
}

static sim_time plan_in_node(struct rma_operation *operation)
{
    operation->emulated = mpi.settings->rma_node_emulation &&
                          hardware_serves(operation, payload_runs(&operation->remote) == 1);
    return plan_for_software(operation);
}

static sim_time plan_for_software(struct rma_operation *operation)
{
    operation->software = true;
    return operation->kind < RMA_LOCK && !operation->emulated
               ? route_of(operation)->costs->software_overhead
               : 0;
}

void route_request(void *arg)
{
    struct rma_operation *operation = arg;
    if (route_of(operation)->origin_copies && operation->kind == RMA_GET)
        target_receive(operation);
    else if (operation->origin_device && operation->bytes_out)
        device_read(operation, operation->origin->place, operation->bytes_out, send_request);
    else
        send_request(operation);
}

static void send_request(void *arg)
{
    struct rma_operation *operation = arg;
    bool holds_source = !operation->sent && operation->bytes_out && !operation->result.type;
    route_transmit(operation, TO_TARGET, operation->bytes_out, holds_source ? operation_sent : NULL,
                   on_arrived);
}

static inline struct transfer transfer_of(const struct rma_operation *operation,
                                          enum direction direction, int64_t bytes)
{
    struct place origin = operation->origin->place, target = operation->target->place;
    enum copier origin_alone = direction == TO_TARGET ? COPIED_BY_SOURCE : COPIED_BY_SINK;
    return (struct transfer){
        .from = direction == TO_TARGET ? origin : target,
        .to = direction == TO_TARGET ? target : origin,
        .bytes = bytes,
        .added_latency = direction == TO_ORIGIN ? route_of(operation)->costs->completion_time : 0,
        .traffic = TRAFFIC_RMA,
        .copier = route_of(operation)->origin_copies ? origin_alone : COPIED_BY_BOTH,
        .through_nic = route_of(operation)->through_nic,
        .prefetch = direction == TO_TARGET ? &operation_at_target : &operation_at_origin,
    };
}

/* One core copies a message in while the other copies it out. */
static void send_within_node(const struct rma_operation *operation, const struct transfer *transfer)
{
    struct process *target = window_process(operation->target);
    sim_time copy = node_buffering_time(transfer->from, transfer->to, transfer->bytes);
    process_occupy_core(window_process(operation->origin), copy);
    if (mpi.settings->rma_progress != RMA_PROGRESS_THREAD && process_makes_progress(target))
        process_occupy_core(target, copy);
    network_send(transfer);
}

/* It has nowhere to go. The buffer that it passes stays in the core's nearest cache, so only one of
 * its two copies counts. */
static void send_to_oneself(const struct rma_operation *operation, const struct transfer *transfer)
{
    sim_time copy = node_own_copy_time(transfer->from, transfer->bytes);
    sim_time time = copy ? process_queue_work(window_process(operation->origin), copy) : 0;
    if (transfer->sent.run)
        engine_after(time, CAUSE_SOFTWARE, transfer->sent);
    engine_after(time, CAUSE_SOFTWARE, transfer->arrived);
}

void route_transmit(struct rma_operation *operation, enum direction direction, int64_t bytes,
                    operation_step *sent, operation_step *arrived)
{
    struct transfer transfer = transfer_of(operation, direction, bytes);
    transfer.sent = CALLBACK(sent, operation);
    transfer.arrived = CALLBACK(arrived, operation);
    if (operation->route != ROUTE_IN_NODE)
        network_send(&transfer);
    else if (operation->origin != operation->target)
        send_within_node(operation, &transfer);
    else
        send_to_oneself(operation, &transfer);
}

sim_time route_round_trip(const struct rma_operation *operation)
{
    struct transfer empty = transfer_of(operation, TO_TARGET, 0);
    return 2 * network_lone_time(&empty).latency + route_of(operation)->costs->completion_time;
}

static void on_arrived(void *arg)
{
    struct rma_operation *operation = arg;
    if (operation->read_ends > engine_now())
        engine_at(operation->read_ends, CAUSE_BANDWIDTH, CALLBACK(on_arrived, operation));
    else if (operation->target->device && operation->bytes_out)
        device_write(operation, operation->target->place, operation->bytes_out, target_receive);
    else
        target_receive(operation);
}

void route_reply(struct rma_operation *operation)
{
    operation->served = engine_now();
    if (operation->target->device && operation->bytes_back)
        device_read(operation, operation->target->place, operation->bytes_back, send_reply);
    else
        send_reply(operation);
}

static void send_reply(void *arg)
{
    struct rma_operation *operation = arg;
    if (route_of(operation)->origin_copies && operation->kind != RMA_GET)
        on_replied(operation);
    else
        route_transmit(operation, TO_ORIGIN, operation->bytes_back, NULL, on_replied);
}

static void on_replied(void *arg)
{
    struct rma_operation *operation = arg;
    if (operation->read_ends > engine_now())
        engine_at(operation->read_ends, CAUSE_BANDWIDTH, CALLBACK(on_replied, operation));
    else if (operation->origin_device && operation->bytes_back)
        device_write(operation, operation->origin->place, operation->bytes_back, operation_finish);
    else
        operation_finish(operation);
}
