/* Communicators made from one other: duplicates and parts. */
#include "mpi/newcomm/create.h"

#include "mpi/comm/topology.h"

/* A communicator whose members each know all about it. The first to ask makes it, and it is kept
 * here until the last has asked. */
struct founding {
    int parent;
    uint32_t number;     /* a tag, or which duplicate it is */
    struct group *group; /* NULL for a duplicate */
    struct comm_shared *shared;
    int joined;
};

static guint hash_founding(gconstpointer key)
{
    const struct founding *founding = key;
    return (guint)founding->parent * 65599 + founding->number +
           (founding->group ? founding->group->hash : 0);
}

static gboolean foundings_equal(gconstpointer first, gconstpointer second)
{
    const struct founding *a = first, *b = second;
    return a->parent == b->parent && a->number == b->number && a->group == b->group;
}

static struct comm_shared *shared_like(const struct comm_shared *parent, struct group *group)
{
    if (!group && parent->first_side_size > 0)
        return comm_shared_new(group_hold(parent->sides[0]), group_hold(parent->sides[1]));
    return comm_shared_new(group_hold(group ? group : parent->group), NULL);
}

static struct comm *found(const struct comm_shared *parent, uint32_t number, struct group *group)
{
    static GHashTable *foundings;
    if (!foundings)
        foundings = g_hash_table_new_full(hash_founding, foundings_equal, g_free, NULL);
    struct founding wanted = {.parent = parent->id, .number = number, .group = group};
    struct founding *founding = g_hash_table_lookup(foundings, &wanted);
    if (!founding) {
        wanted.shared = shared_like(parent, group);
        founding = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(foundings, founding);
    }
    struct comm *comm = comm_join(founding->shared);
    if (++founding->joined == comm->shared->group->size)
        g_hash_table_remove(foundings, founding);
    return comm;
}

struct comm *comm_clone(struct comm *comm)
{
    struct comm *clone = found(comm->shared, comm->duplicates++, NULL);
    if (comm->shared->topology && !clone->shared->topology)
        clone->shared->topology = topology_hold(comm->shared->topology);
    return clone;
}

struct comm *comm_dup_private(struct comm *comm)
{
    struct comm *duplicate = found(comm->shared, comm->duplicates++, NULL);
    coll_wait(comm, COMM_CONTEXT_COST);
    return duplicate;
}

struct comm *comm_create_group(struct comm *comm, struct group *group, int tag)
{
    if (group_rank_of(group, rank_current->place.rank) == MPI_UNDEFINED)
        return NULL;
    struct comm *created = found(comm->shared, (uint32_t)tag, group);
    coll_wait(created, COMM_CONTEXT_COST);
    return created;
}

struct vote {
    const struct comm *comm;
    int color, key;
    struct comm_shared *result;
};

/* A vote's place in the result, copied so that sorting does not visit the ranks' stacks. */
struct seat {
    int color, side, key, member;
};

static int compare_seats(const void *first, const void *second)
{
    const struct seat *a = first, *b = second;
    if (a->color != b->color)
        return a->color < b->color ? -1 : 1;
    if (a->side != b->side)
        return a->side - b->side;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->member - b->member;
}

static struct group *group_of_seats(const struct group *parent, const struct seat *seats, int count)
{
    int *members = g_new(int, (size_t)count);
    for (int i = 0; i < count; i++)
        members[i] = group_at(parent, seats[i].member);
    return group_listed(members, count);
}

/* NULL if the color is on only one side of an intercommunicator. */
static struct comm_shared *make_part(const struct comm_shared *parent, const struct seat *seats,
                                     int count)
{
    if (parent->first_side_size == 0)
        return comm_shared_new(group_of_seats(parent->group, seats, count), NULL);
    int first = 0;
    while (first < count && seats[first].side == 0)
        first++;
    if (first == 0 || first == count)
        return NULL;
    return comm_shared_new(group_of_seats(parent->group, seats, first),
                           group_of_seats(parent->group, seats + first, count - first));
}

static void count_votes(void **all, int count)
{
    const struct comm_shared *parent = ((struct vote *)all[0])->comm->shared;
    g_autofree struct seat *seats = g_new(struct seat, (size_t)count);
    int seated = 0;
    for (int member = 0; member < count; member++) {
        const struct vote *vote = all[member];
        if (vote->color != MPI_UNDEFINED)
            seats[seated++] =
                (struct seat){vote->color, member >= parent->first_side_size, vote->key, member};
    }
    qsort(seats, (size_t)seated, sizeof *seats, compare_seats);
    for (int begin = 0, end = 0; begin < seated; begin = end) {
        while (end < seated && seats[end].color == seats[begin].color)
            end++;
        struct comm_shared *part = make_part(parent, seats + begin, end - begin);
        for (int i = begin; i < end; i++)
            ((struct vote *)all[seats[i].member])->result = part;
    }
}

struct comm *comm_partition(struct comm *comm, int color, int key)
{
    struct vote vote = {comm, color, key, NULL};
    coll_meet(comm, COMM_CONTEXT_COST, &vote, count_votes);
    return vote.result ? comm_join(vote.result) : NULL;
}

struct comm *comm_split(struct comm *comm, int color, int key)
{
    coll_wait(comm, (struct coll_cost){.pattern = COLL_ALLGATHER, .bytes = 2 * sizeof(int)});
    return comm_partition(comm, color, key);
}

struct comm *comm_create(struct comm *comm, struct group *group)
{
    int rank = group_rank_of(group, rank_current->place.rank);
    if (rank == MPI_UNDEFINED)
        return comm_partition(comm, MPI_UNDEFINED, 0);
    /* Ranks may give different groups if those are disjoint, so a first member names its group. */
    return comm_partition(comm, comm_is_inter(comm) ? 0 : group_at(group, 0), rank);
}
