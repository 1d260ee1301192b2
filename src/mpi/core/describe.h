/* Naming ranks and calls in messages. */
#pragma once

#include "mpi/core/process.h"

/* "rank 3 (node-0), halo.c:41". The text is good until the next call. */
const char *describe_caller(const struct process *process, site_id site);

/* The number that the user knows a rank index by: its rank in its own MPI_COMM_WORLD. */
static inline int describe_rank(int rank_index)
{
    return rank_index - process_at(rank_index)->job->first_rank;
}
