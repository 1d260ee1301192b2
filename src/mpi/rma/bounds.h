/* Nothing outside a window is ever touched. */
#pragma once

#include "mpi/rma/operation.h"

/* Sets the base of `remote`, whose count and type are given, from a displacement. Fails with
 * MPI_ERR_DISP or MPI_ERR_RMA_RANGE, and then says that the call `verb`s. */
int bounds_locate(const struct window *target, int64_t displacement, const char *verb,
                  struct buffer *remote);

/* Whether the memory of an operation on a dynamic window is still attached. */
int bounds_recheck(const struct operation *operation);

/* A contiguous run of the buffer that passes from one attached region into the next. */
bool bounds_find_straddle(const struct window *target, const struct buffer *remote,
                          const struct range_node *regions[2]);
