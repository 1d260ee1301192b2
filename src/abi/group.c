/* Groups. */
#include "abi/abi.h"
#include "abi/arguments.h"

static int give(struct group *group, MPI_Group *handle)
{
    *handle = group_publish(group);
    group_release(group);
    return MPI_SUCCESS;
}

int abi_group_size(struct group *group, int *size)
{
    *size = group->size;
    return MPI_SUCCESS;
}

int abi_group_rank(struct group *group, int *rank)
{
    *rank = group_rank_of(group, rank_current->place.rank);
    return MPI_SUCCESS;
}

int abi_group_translate_ranks(struct group *group1, int n, const int *ranks1, struct group *group2,
                              int *ranks2)
{
    MPI_TRY(argument_count(n, "n"));
    MPI_TRY(argument_array(ranks1, n, "ranks1"));
    MPI_TRY(argument_array(ranks2, n, "ranks2"));
    for (int i = 0; i < n; i++) {
        if (ranks1[i] == MPI_PROC_NULL) {
            ranks2[i] = MPI_PROC_NULL;
            continue;
        }
        MPI_TRY(argument_rank(ranks1[i], group1, "a rank"));
        ranks2[i] = group_rank_of(group2, group_at(group1, ranks1[i]));
    }
    return MPI_SUCCESS;
}

int abi_group_compare(struct group *group1, struct group *group2, int *result)
{
    *result = group_compare(group1, group2);
    return MPI_SUCCESS;
}

int abi_group_union(struct group *group1, struct group *group2, MPI_Group *newgroup)
{
    return give(group_union(group1, group2), newgroup);
}

int abi_group_intersection(struct group *group1, struct group *group2, MPI_Group *newgroup)
{
    return give(group_intersection(group1, group2), newgroup);
}

int abi_group_difference(struct group *group1, struct group *group2, MPI_Group *newgroup)
{
    return give(group_difference(group1, group2), newgroup);
}

static int choose(struct group *group, struct group_choice choice, MPI_Group *newgroup)
{
    MPI_TRY(argument_count(choice.count, "n"));
    MPI_TRY(argument_array(choice.numbers, choice.count, choice.ranges ? "ranges" : "ranks"));
    struct group *chosen;
    MPI_TRY(group_choose(group, choice, &chosen));
    return give(chosen, newgroup);
}

int abi_group_incl(struct group *group, int n, const int *ranks, MPI_Group *newgroup)
{
    return choose(group, (struct group_choice){.numbers = ranks, .count = n}, newgroup);
}

int abi_group_excl(struct group *group, int n, const int *ranks, MPI_Group *newgroup)
{
    return choose(group, (struct group_choice){ranks, n, .exclude = true}, newgroup);
}

int abi_group_range_incl(struct group *group, int n, call_rank_range *ranges, MPI_Group *newgroup)
{
    return choose(group, (struct group_choice){(int *)ranges, n, .ranges = true}, newgroup);
}

int abi_group_range_excl(struct group *group, int n, call_rank_range *ranges, MPI_Group *newgroup)
{
    return choose(group, (struct group_choice){(int *)ranges, n, .ranges = true, .exclude = true},
                  newgroup);
}

int abi_group_free(MPI_Group *handle)
{
    struct group *group = group_of(*handle);
    if (!group)
        return mpi_error(MPI_ERR_GROUP, "was given a group that is null or has been freed");
    if (*handle != MPI_GROUP_EMPTY)
        handle_free(*handle);
    group_release(group);
    *handle = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}
