/* Checks that the calls on communicators, groups and messages share. Each returns an MPI error. */
#pragma once

#include "mpi/comm/comm.h"

/* MPI_TAG_UB, as in MPICH over UCX. */
enum { ARGUMENT_LARGEST_TAG = (1 << 28) - 1 };

static inline int argument_count(int count, const char *name)
{
    if (count < 0)
        return mpi_error(MPI_ERR_ARG, "was given %d as %s, which must not be negative", count,
                         name);
    return MPI_SUCCESS;
}

/* An array with no elements may be null. */
static inline int argument_array(const void *array, int count, const char *name)
{
    if (!array && count > 0)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as %s", name);
    return MPI_SUCCESS;
}

static inline int argument_rank(int rank, const struct group *group, const char *name)
{
    if (rank < 0 || rank >= group->size)
        return mpi_error(MPI_ERR_RANK, "was given %d as %s, but the ranks are 0 to %d", rank, name,
                         group->size - 1);
    return MPI_SUCCESS;
}

static inline int argument_tag(int tag)
{
    if (tag < 0 || tag > ARGUMENT_LARGEST_TAG)
        return mpi_error(MPI_ERR_TAG, "was given the tag %d, but tags are 0 to %d", tag,
                         ARGUMENT_LARGEST_TAG);
    return MPI_SUCCESS;
}

static inline int argument_intra(const struct comm *comm)
{
    if (comm_is_inter(comm))
        return mpi_error(MPI_ERR_COMM, "does not work on an intercommunicator");
    return MPI_SUCCESS;
}
