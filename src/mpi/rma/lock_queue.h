/* The lock of one target. Requests are granted first in, first out; shared ones that follow each
 * other are granted together. */
#pragma once

#include "mpi/rma/operation.h"

/* Passes an operation on to target_admit once its origin holds the lock, which it asks for unless
 * an earlier message has. */
void lock_queue_enter(struct rma_operation *operation);

/* One holder lets go. */
void lock_queue_release(struct rma_window *target);

/* As in struct process_wait, for an operation that lacks its lock. */
int lock_queue_describe(const struct rma_operation *operation, GString *text);
