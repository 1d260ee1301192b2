/* Groups: immutable, counted lists of ranks, shared by all who use them. Equal lists are one
 * object, so two groups are identical exactly when their pointers are. */
#pragma once

#include "mpi/core/handle.h"

struct group {
    int size;
    int references;
    int first, stride; /* the members, unless they are listed */
    int *members;      /* rank indexes, counted over all jobs; or NULL */
    unsigned hash;
    int *index; /* of a long list: a hash table of its ranks, made at the first look-up */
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

/* Functions that return a group give the caller a reference to it. */

struct group *group_strided(int first, int stride, int size);

/* Takes over `members`, which came from g_malloc and are all different. */
struct group *group_listed(int *members, int size);

/* Every rank tends to repeat the operations below alike, so recent results are remembered. */

struct group *group_union(struct group *a, struct group *b);
struct group *group_intersection(struct group *a, struct group *b);
struct group *group_difference(struct group *a, struct group *b);

/* Whether every member of `part` is in `whole`. */
bool group_is_within(struct group *part, struct group *whole);

/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int group_compare(struct group *a, struct group *b);

/* Ranks of a group, as the program gave them: single ones, or triples of first, last and stride. */
struct group_choice {
    const int *numbers;
    int count;
    bool ranges;
    bool exclude; /* the result is the other members */
};

/* Fails for ranks that are out of range or repeated. */
int group_choose(struct group *group, struct group_choice choice, struct group **result);
