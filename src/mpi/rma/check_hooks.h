/* Tells the checker, in its own terms, what RMA does. Only for a run with --check. Unless a comment
 * says otherwise, it is the running rank that acts. */
#pragma once

#include "mpi/rma/operation.h"

void check_hooks_init(void);

void check_on_expose(struct rma_window *window, struct range memory);
void check_on_conceal(struct rma_window *window, struct range memory);
void check_on_free(struct rma_window *window);

void check_on_operation(struct rma_operation *operation, const struct buffer *compare);

/* These three run in events. */
void check_on_applied(const struct rma_operation *operation);
void check_before_delivery(const struct rma_operation *operation);
void check_on_finished(const struct rma_operation *operation);

void check_on_request_finished(const struct rma_request *request);
void check_on_request_dropped(const struct rma_request *request);

/* The operations to a target, or to ALL_TARGETS, are complete. */
void check_on_complete(struct rma_window *window, int target, enum completion completion);

void check_on_lock(struct rma_window *target, bool exclusive);
void check_on_unlock(const struct rma_window *origin, struct rma_window *target, bool exclusive);
void check_on_sync(struct rma_window *window);

void check_on_post(struct rma_window *window);
void check_on_start_access(struct rma_window *target);
void check_on_end_access(struct rma_window *target);
void check_on_wait(struct rma_window *window);
