/* The ways between an origin and a target. Each is a row in route.c. */
#pragma once

#include "mpi/rma/operation.h"

struct route_costs {
    sim_time overhead, eager_overhead, rendezvous_overhead;
    int64_t inline_limit, eager_limit;
    double bounce_bandwidth;
};

extern const struct rma_route {
    const char *name;
    const struct route_costs *costs;
    bool through_nic;
    bool origin_copies; /* alone, and is busy meanwhile */
    /* Decides whether software serves it, and returns the origin's time for the target's layout. */
    sim_time (*plan)(struct rma_operation *operation);
    operation_step *request, *reply;
} rma_routes[];

void rma_routes_init(void);
enum route_id route_between(const struct rma_window *origin, const struct rma_window *target);

static inline const struct rma_route *route_of(const struct rma_operation *operation)
{
    return &rma_routes[operation->route];
}

enum direction { TO_TARGET, TO_ORIGIN };

/* One message of the operation, as in struct transfer. `sent` may be NULL. */
void route_transmit(struct rma_operation *operation, enum direction direction, int64_t bytes,
                    operation_step *sent, operation_step *arrived);

/* The target has served it. */
void route_reply(struct rma_operation *operation);
