#include "mpi/rma/route.h"

#include "models/network/network.h"
#include "mpi/rma/device.h"
#include "mpi/rma/hardware.h"
#include "mpi/rma/prefetch.h"

static struct route_costs nic, node;

static route_plan plan_for_nic, plan_mapped, plan_for_software;
static operation_step send_request, on_arrived, send_reply, on_replied;

const struct rma_route rma_routes[] = {
    [ROUTE_NIC] = {"nic", &nic, plan_for_nic, .through_nic = true},
    [ROUTE_MAPPED] = {"mapped", &node, plan_mapped, .origin_copies = true},
    [ROUTE_IN_NODE] = {"in_node", &node, plan_for_software, .through_nic = false},
};

void rma_routes_init(void)
{
    const struct settings *set = mpi.settings;
    nic = (struct route_costs){
        set->rma_overhead,     set->rma_eager_overhead, set->rma_rendezvous_overhead,
        set->rma_inline_limit, set->rma_eager_limit,    set->rma_bounce_bandwidth};
    node = (struct route_costs){
        set->rma_node_overhead,     set->rma_node_eager_overhead, set->rma_node_rendezvous_overhead,
        set->rma_node_inline_limit, set->rma_node_eager_limit,    set->rma_node_bounce_bandwidth};
}

enum route_id route_between(const struct rma_window *origin, const struct rma_window *target)
{
    const struct settings *set = mpi.settings;
    if (origin == target)
        return ROUTE_MAPPED;
    if (origin->place.host != target->place.host || set->rma_shared_memory == RMA_SHARED_MEMORY_OFF)
        return ROUTE_NIC;
    bool mapped = set->rma_shared_memory == RMA_SHARED_MEMORY_ON || origin->shared->memory;
    return mapped && set->rma_progress != RMA_PROGRESS_TARGET ? ROUTE_MAPPED : ROUTE_IN_NODE;
}

static sim_time plan_for_nic(struct rma_operation *operation)
{
    int64_t runs = payload_runs(&operation->remote);
    operation->software = !hardware_serves(operation, runs == 1);
    return operation->software ? 0 : (runs - 1) * nic.overhead;
}

static sim_time plan_mapped(struct rma_operation *operation)
{
    return payload_packing_time(&operation->remote, operation_bytes(operation));
}

static sim_time plan_for_software(struct rma_operation *operation)
{
    operation->software = true;
    return 0;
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

void route_transmit(struct rma_operation *operation, enum direction direction, int64_t bytes,
                    operation_step *sent, operation_step *arrived)
{
    struct place origin = operation->origin->place, target = operation->target->place;
    enum copier origin_alone = direction == TO_TARGET ? COPIED_BY_SOURCE : COPIED_BY_SINK;
    network_send(&(struct transfer){
        .from = direction == TO_TARGET ? origin : target,
        .to = direction == TO_TARGET ? target : origin,
        .bytes = bytes,
        .traffic = TRAFFIC_RMA,
        .copier = route_of(operation)->origin_copies ? origin_alone : COPIED_BY_BOTH,
        .through_nic = route_of(operation)->through_nic,
        .sent = CALLBACK(sent, operation),
        .arrived = CALLBACK(arrived, operation),
        .prefetch = direction == TO_TARGET ? &operation_at_target : &operation_at_origin,
    });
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
