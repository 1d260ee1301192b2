/* Epochs, and the calls that open and close them. All of those may block. */
#pragma once

#include "mpi/rma/operation.h"

/* They fail with MPI_ERR_RMA_SYNC, and say which epoch is open or missing. */
int epoch_require_access(const struct rma_window *window, int target, bool passive_only);
int epoch_require_request_access(const struct rma_window *window, int target);
int epoch_require_no_access(const struct rma_window *window);
int epoch_require_closed(const struct rma_window *window);

/* Tells, unless `*warned`, that the running call breaks a rule which MPICH does not enforce. */
void epoch_warn_of_slip(bool *warned, const char *deed, const char *rule);

/* Fails with MPI_ERR_ASSERT if `assertion` has other bits than `allowed`. */
int epoch_check_assertion(int assertion, int allowed);

/* Blocks until the operations to a target, or to ALL_TARGETS, are complete. */
void epoch_complete_operations(struct rma_window *window, int target, enum completion completion);

/* The error, if any, of an operation that failed after it had been started. */
int epoch_take_failure(struct rma_window *window);

int active_fence(struct rma_window *window, int assertion);
int active_post(struct rma_window *window, struct group *origins, int assertion);
int active_start(struct rma_window *window, struct group *targets, int assertion);
int active_complete(struct rma_window *window);
int active_wait(struct rma_window *window);
int active_test(struct rma_window *window, int *done);

int passive_lock(struct rma_window *window, int type, int target, int assertion);
int passive_unlock(struct rma_window *window, int target);
int passive_lock_all(struct rma_window *window, int assertion);
int passive_unlock_all(struct rma_window *window);
int passive_flush(struct rma_window *window, int target, enum completion completion);
int passive_flush_all(struct rma_window *window, enum completion completion);
int passive_sync(struct rma_window *window);
