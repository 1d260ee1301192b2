/* The messages of MPI_Win_lock_all and MPI_Win_unlock_all, of which at most rma.lock_batch are
 * unanswered. Both functions block until the last has been answered. */
#pragma once

#include "mpi/rma/window.h"

/* RMA_LOCK or RMA_UNLOCK, to each rank of the window. */
void batch_message_everyone(struct rma_window *window, enum rma_kind kind);

/* Unlocks the targets that were locked at their first use. */
void batch_unlock_peers(struct rma_window *window);
