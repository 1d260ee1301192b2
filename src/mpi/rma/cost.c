#include "mpi/rma/cost.h"

#include "models/node/node.h"
#include "mpi/rma/hardware.h"
#include "mpi/rma/memory.h"
#include "mpi/rma/registration.h"

struct protocol {
    sim_time overhead, eager_overhead, rendezvous_overhead;
    int64_t inline_limit, eager_limit;
    double bounce_bandwidth;
};

static struct {
    struct protocol nic, node;
    bool thread, target_serves_all, maps_allocated, maps_others;
} model;

bool cost_init(GError **error)
{
    const struct settings *set = mpi.settings;
    model.nic = (struct protocol){
        set->rma_overhead,     set->rma_eager_overhead, set->rma_rendezvous_overhead,
        set->rma_inline_limit, set->rma_eager_limit,    set->rma_bounce_bandwidth};
    model.node = (struct protocol){
        set->rma_node_overhead,     set->rma_node_eager_overhead, set->rma_node_rendezvous_overhead,
        set->rma_node_inline_limit, set->rma_node_eager_limit,    set->rma_node_bounce_bandwidth};
    model.thread = set->rma_progress == RMA_PROGRESS_THREAD;
    model.target_serves_all = set->rma_progress == RMA_PROGRESS_TARGET;
    model.maps_allocated = set->rma_shared_memory != RMA_SHARED_MEMORY_OFF;
    model.maps_others = set->rma_shared_memory == RMA_SHARED_MEMORY_ON;
    return hardware_init(error);
}

bool cost_has_thread(void)
{
    return model.thread;
}

enum rma_route cost_route(const struct rma_window *origin, const struct rma_window *target)
{
    if (origin == target)
        return ROUTE_MAPPED;
    if (origin->place.host != target->place.host || !model.maps_allocated)
        return ROUTE_NIC;
    bool mapped = model.maps_others || origin->shared->memory;
    return mapped && !model.target_serves_all ? ROUTE_MAPPED : ROUTE_IN_NODE;
}

static const struct protocol *protocol_of(enum rma_route route)
{
    return route == ROUTE_NIC ? &model.nic : &model.node;
}

sim_time cost_of_injection(enum rma_route route)
{
    return protocol_of(route)->overhead;
}

static int64_t runs_of(const struct buffer *buffer)
{
    return !buffer->type || buffer->type->dense ? 1 : datatype_runs(buffer->type, buffer->count);
}

static sim_time time_to_pack(int64_t runs, int64_t bytes)
{
    return runs > 1 ? node_copy_time(bytes, runs) : 0;
}

/* The origin's time to get one of its buffers to or from the NIC, above the eager limit. */
static sim_time time_to_expose(const struct buffer *buffer, int64_t bytes)
{
    sim_time time = 0;
    if (bytes == 0 || runs_of(buffer) > 1 || registration_use(buffer_range(buffer), &time))
        return time;
    return time_for_bytes(bytes, model.nic.bounce_bandwidth);
}

static sim_time plan_protocol(struct rma_operation *operation)
{
    const struct protocol *protocol = protocol_of(operation->route);
    int64_t bytes = operation_bytes(operation);
    if (bytes <= protocol->inline_limit)
        return protocol->overhead;
    if (bytes <= protocol->eager_limit)
        return protocol->overhead + protocol->eager_overhead +
               time_for_bytes(bytes, protocol->bounce_bandwidth);
    operation->zero_copy = true;
    operation->handshake = mpi.settings->rma_handshake && operation->route != ROUTE_MAPPED;
    sim_time time = protocol->overhead + protocol->rendezvous_overhead;
    if (operation->route == ROUTE_NIC && !operation->carrier) {
        time += time_to_expose(&operation->source, operation->bytes_out);
        time += time_to_expose(&operation->result, operation->bytes_back);
    }
    return time;
}

sim_time cost_plan(struct rma_operation *operation)
{
    operation->route = cost_route(operation->origin, operation->target);
    int64_t target_runs = runs_of(&operation->remote);
    operation->software =
        operation->route == ROUTE_IN_NODE ||
        (operation->route == ROUTE_NIC &&
         (model.target_serves_all || !hardware_serves(operation, target_runs == 1)));
    const struct buffer *local = operation->source.type ? &operation->source : &operation->result;
    operation->origin_device = local->type && memory_is_on_device(local);

    sim_time time = plan_protocol(operation) +
                    time_to_pack(runs_of(&operation->source), operation->bytes_out) +
                    time_to_pack(runs_of(&operation->result), operation->bytes_back);
    if (operation->route == ROUTE_MAPPED)
        return time + time_to_pack(target_runs, operation_bytes(operation));
    return operation->software ? time : time + (target_runs - 1) * model.nic.overhead;
}

sim_time cost_of_service(const struct rma_operation *operation)
{
    const struct settings *set = mpi.settings;
    int64_t bytes = operation_bytes(operation);
    sim_time combining =
        operation_is_atomic(operation) ? time_for_bytes(bytes, set->rma_accumulate_bandwidth) : 0;
    if (!operation->software)
        return set->rma_atomic_time + combining;
    return set->rma_handler_time + combining + time_to_pack(runs_of(&operation->remote), bytes);
}
