/* Nothing outside a window is ever touched, but what rma.unattached=allow lets through. */
#pragma once

#include "mpi/rma/operation.h"

enum bounds_use { BOUNDS_READ, BOUNDS_WRITE, BOUNDS_UPDATE };

/* Sets the base of `remote`, whose count and type are given, from a displacement. Fails with
 * MPI_ERR_DISP or MPI_ERR_RMA_RANGE. */
int bounds_locate(const struct rma_window *target, int64_t displacement, enum bounds_use use,
                  struct buffer *remote);

/* Whether the memory of an operation on a dynamic window can still be reached. */
int bounds_recheck(const struct rma_operation *operation);

/* A contiguous run of the buffer that passes from one attached region into the next. */
bool bounds_find_straddle(const struct rma_window *target, const struct buffer *remote,
                          const struct range_node *regions[2]);
