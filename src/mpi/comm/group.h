/* Groups: immutable, counted lists of ranks, shared by all who use them. */
#pragma once

#include "mpi/core/handle.h"

struct group {
    int size;
    int references;
    int first, stride; /* the members, unless they are listed */
    int *members;      /* rank indexes, counted over all jobs; or NULL */
};

/* NULL if the handle is not valid. */
struct group *group_of(MPI_Group handle);

struct group *group_hold(struct group *group);
void group_release(struct group *group);

/* A handle for the program to free. It holds the group. */
MPI_Group group_publish(struct group *group);

/* The rank index of a member. */
static inline int group_at(const struct group *group, int rank)
{
    return group->members ? group->members[rank] : group->first + rank * group->stride;
}

/* The rank in the group of a rank index, or MPI_UNDEFINED. Constant time. */
int group_rank_of(struct group *group, int rank_index);
