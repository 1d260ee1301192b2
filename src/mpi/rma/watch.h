/* Tells the checker, in its own terms, what RMA does. Only for a run with --check. Unless a comment
 * says otherwise, it is the running rank that acts. */
#pragma once

#include "mpi/rma/operation.h"

void watch_init(void);

void watch_expose(struct rma_window *window, struct range memory);
void watch_conceal(struct rma_window *window, struct range memory);
void watch_free(struct rma_window *window);

void watch_start_operation(struct rma_operation *operation, const struct buffer *compare);

/* These three run in events. */
void watch_applied(const struct rma_operation *operation);
void watch_before_delivery(const struct rma_operation *operation);
void watch_finished(const struct rma_operation *operation);

void watch_request_finished(const struct rma_request *request);
void watch_request_dropped(const struct rma_request *request);

/* The operations to a target, or to ALL_TARGETS, are complete. */
void watch_complete(struct rma_window *window, int target, enum completion completion);

void watch_lock(struct rma_window *target, bool exclusive);
void watch_unlock(const struct rma_window *origin, struct rma_window *target, bool exclusive);
void watch_sync(struct rma_window *window);

void watch_post(struct rma_window *window);
void watch_start_access(struct rma_window *target);
void watch_end_access(struct rma_window *target);
void watch_wait(struct rma_window *window);
