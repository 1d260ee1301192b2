/* Which path an operation takes, and what its origin and its target spend on it. */
#pragma once

#include "mpi/rma/operation.h"

/* Fails for a bad list in an rma.hardware_ setting. */
bool cost_init(GError **error);

enum rma_route cost_route(const struct rma_window *origin, const struct rma_window *target);

/* The origin's time for a message with no data. */
sim_time cost_of_injection(enum rma_route route);

/* Sets the operation's route and protocol, and returns the origin's time. For the running rank. */
sim_time cost_plan(struct rma_operation *operation);

/* The target's time for an atomic or a software operation. */
sim_time cost_of_service(const struct rma_operation *operation);

bool cost_has_thread(void);
