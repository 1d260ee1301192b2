#include "mpi/comm/group.h"

enum { LONGEST_SEARCH = 8 }; /* a longer list gets an index */

static struct group empty = {.references = 1, .stride = 1};
static GHashTable *groups; /* all the others */

static guint hash_group(gconstpointer group)
{
    return ((const struct group *)group)->hash;
}

static gboolean groups_equal(gconstpointer first, gconstpointer second)
{
    const struct group *a = first, *b = second;
    if (a->size != b->size || !a->members != !b->members)
        return false;
    if (!a->members)
        return a->first == b->first && a->stride == b->stride;
    return a == b || memcmp(a->members, b->members, (size_t)a->size * sizeof(int)) == 0;
}

static unsigned mix(unsigned hash, int value)
{
    return (unsigned)((hash + (uint64_t)(unsigned)value + 1) * 0x9e3779b97f4a7c15U >> 32);
}

static struct group *intern(struct group wanted)
{
    if (!groups)
        groups = g_hash_table_new(hash_group, groups_equal);
    struct group *group = g_hash_table_lookup(groups, &wanted);
    if (group) {
        g_free(wanted.members);
    } else {
        group = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(groups, group);
    }
    return group_hold(group);
}

struct group *group_strided(int first, int stride, int size)
{
    if (size == 0)
        return &empty;
    stride = size == 1 ? 1 : stride;
    unsigned hash = mix(mix(mix(0, first), stride), size);
    return intern((struct group){.size = size, .first = first, .stride = stride, .hash = hash});
}

struct group *group_listed(int *members, int size)
{
    int first = size > 0 ? members[0] : 0, stride = size > 1 ? members[1] - first : 1;
    bool strided = true;
    unsigned hash = 0;
    for (int i = 1; i < size; i++) {
        strided &= members[i] - members[i - 1] == stride;
        hash = mix(hash, members[i]);
    }
    if (!strided)
        return intern((struct group){.size = size, .members = members, .hash = hash});
    g_free(members);
    return group_strided(first, stride, size);
}

struct group *group_of(MPI_Group handle)
{
    return handle == MPI_GROUP_EMPTY ? &empty : handle_lookup(HANDLE_GROUP, handle);
}

struct group *group_hold(struct group *group)
{
    group->references += group != &empty;
    return group;
}

void group_release(struct group *group)
{
    if (group == &empty || --group->references > 0)
        return;
    g_hash_table_remove(groups, group);
    g_free(group->members);
    g_free(group->index);
    g_free(group);
}

MPI_Group group_publish(struct group *group)
{
    return group == &empty ? MPI_GROUP_EMPTY : handle_create(HANDLE_GROUP, group_hold(group));
}

static unsigned index_mask(const struct group *group)
{
    return (2U << g_bit_storage((gulong)group->size - 1)) - 1;
}

/* The slot that holds the member's rank plus one, or the empty slot where it would be. */
static int *index_slot(const struct group *group, int rank_index)
{
    unsigned mask = index_mask(group), at = mix(0, rank_index) & mask;
    while (group->index[at] && group->members[group->index[at] - 1] != rank_index)
        at = (at + 1) & mask;
    return &group->index[at];
}

static int look_up(struct group *group, int rank_index)
{
    if (!group->index) {
        group->index = g_new0(int, (size_t)index_mask(group) + 1);
        for (int rank = 0; rank < group->size; rank++)
            *index_slot(group, group->members[rank]) = rank + 1;
    }
    int found = *index_slot(group, rank_index);
    return found ? found - 1 : MPI_UNDEFINED;
}

int group_rank_of(struct group *group, int rank_index)
{
    if (!group->members) {
        int offset = rank_index - group->first, rank = offset / group->stride;
        bool member = offset % group->stride == 0 && rank >= 0 && rank < group->size;
        return member ? rank : MPI_UNDEFINED;
    }
    if (group->size > LONGEST_SEARCH)
        return look_up(group, rank_index);
    for (int rank = 0; rank < group->size; rank++)
        if (group->members[rank] == rank_index)
            return rank;
    return MPI_UNDEFINED;
}
