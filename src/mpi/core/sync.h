/* The order that messages and collectives put ranks in, for finding races and ending caches. A rank
 * that acquires from a token comes after everything that each rank did before releasing into it. A
 * message has one release and one acquire; a collective has a token for all its ranks. */
#pragma once

#include "check/order.h"
#include "mpi/core/process.h"

static inline bool sync_is_followed(void)
{
    return mpi.check || mpi.settings->rma_cache;
}

/* Makes all that RMA's remote cache holds for a rank stale. */
static inline void sync_invalidate_cache(int rank_index)
{
    if (mpi.settings->rma_cache)
        process_at(rank_index)->cache_generation++;
}

static inline void sync_release(int rank_index, const void *token)
{
    if (mpi.check)
        exchange_release(rank_index, token);
}

static inline void sync_acquire(int rank_index, const void *token)
{
    sync_invalidate_cache(rank_index);
    if (mpi.check)
        exchange_acquire(rank_index, token);
}

static inline void sync_forget(const void *token)
{
    if (mpi.check)
        exchange_forget(token);
}
