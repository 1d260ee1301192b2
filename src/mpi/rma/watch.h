/* Tells the checker, in its own terms, what RMA does. Only for a run with --check. Unless a comment
 * says otherwise, it is the running rank that acts. */
#pragma once

#include "mpi/rma/operation.h"

void watch_init(void);

void watch_expose(struct window *window, struct range memory);
void watch_conceal(struct window *window, struct range memory);
void watch_free(struct window *window);

void watch_start_operation(struct operation *operation, const struct buffer *compare);

/* These three run in events. */
void watch_applied(const struct operation *operation);
void watch_before_delivery(const struct operation *operation);
void watch_finished(const struct operation *operation);

void watch_request_finished(const struct rma_request *request);
void watch_request_dropped(const struct rma_request *request);

/* The operations to a target, or to ALL_TARGETS, are complete. */
void watch_complete(struct window *window, int target, enum completion completion);

void watch_lock(struct window *target, bool exclusive);
void watch_unlock(const struct window *origin, struct window *target, bool exclusive);
void watch_sync(struct window *window);

void watch_post(struct window *window);
void watch_start_access(struct window *target);
void watch_end_access(struct window *target);
void watch_wait(struct window *window);
