/* Chapel's cache for remote data. It holds no data, only which lines a real one would hold, so it
 * changes time and never results. The program's small puts and gets ride on the cache's own
 * transfers, its carriers. */
#pragma once

#include "mpi/rma/operation.h"

bool cache_init(GError **error);

/* Takes over an operation of the running rank, or returns false if it bypasses the cache. Blocks.
 */
bool cache_take(struct rma_operation *operation);

/* Sends the running rank's dirty bytes for a target, or for ALL_TARGETS. Blocks. */
void cache_release(struct rma_window *window, int target);

void cache_carrier_served(struct rma_operation *carrier);
void cache_carrier_finished(struct rma_operation *carrier);
