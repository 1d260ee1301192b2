#include "mpi/newcomm/split_type.h"

#include "models/node/node.h"
#include "models/storage/storage.h"
#include "mpi/newcomm/create.h"

#include <stdlib.h>

#define RESOURCE_KEY "mpi_hw_resource_type"

struct ballot {
    int type;
    const struct info *info;
    struct place place;
    bool folder_is_shared; /* the one that nbhd_common_dirname names */

    int color;            /* or MPI_UNDEFINED */
    int error_class;      /* if the ranks disagree */
    const char *resource; /* what an unguided split chose */
};

/* Ballots in the order of their hosts. */
struct voters {
    struct ballot **at;
    int count;
};

/* The value that all gave, or NULL if they differ or none gave one. */
static const char *common_hint(struct voters voters, const char *key, bool *differ)
{
    const char *first = info_get(voters.at[0]->info, key);
    *differ = false;
    for (int i = 1; i < voters.count; i++)
        *differ |= g_strcmp0(first, info_get(voters.at[i]->info, key)) != 0;
    return *differ ? NULL : first;
}

/* Those of the node of voter `first`, from there on. */
static struct voters node_from(struct voters all, int first)
{
    struct voters node = {all.at + first, 1};
    while (first + node.count < all.count &&
           node.at[node.count]->place.host == node.at[0]->place.host)
        node.count++;
    return node;
}

static void color_all(struct voters voters, int color)
{
    for (int i = 0; i < voters.count; i++)
        voters.at[i]->color = color;
}

/* Each part takes the rank index of its first voter as its color. Returns how many there are. */
static unsigned color_by_resource(struct voters node, const char *name)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < node.count; i++) {
        void *resource = GINT_TO_POINTER(name ? node_resource_of(node.at[i]->place, name) : 0);
        if (!g_hash_table_contains(firsts, resource))
            g_hash_table_insert(firsts, resource, GINT_TO_POINTER(node.at[i]->place.rank));
        node.at[i]->color = GPOINTER_TO_INT(g_hash_table_lookup(firsts, resource));
    }
    return g_hash_table_size(firsts);
}

static void split_by_node(struct voters all, bool with_shmem_topo)
{
    bool differ;
    for (int first = 0; first < all.count;) {
        struct voters node = node_from(all, first);
        color_by_resource(node, with_shmem_topo ? common_hint(node, "shmem_topo", &differ) : NULL);
        first += node.count;
    }
}

static void split_guided(struct voters all)
{
    bool differ;
    const char *name = common_hint(all, RESOURCE_KEY, &differ);
    for (int i = 0; differ && i < all.count; i++)
        all.at[i]->error_class = MPI_ERR_OTHER;
    if (g_strcmp0(name, "mpi_shared_memory") == 0) {
        split_by_node(all, true);
        return;
    }
    for (int first = 0; name && first < all.count;) {
        struct voters node = node_from(all, first);
        if (color_by_resource(node, name) == 1)
            color_all(node, MPI_UNDEFINED);
        first += node.count;
    }
}

static void split_unguided(struct voters all)
{
    static const char *const levels[] = {"package",  "numanode", "cpu", "core",
                                         "hwthread", "bindset",  NULL};
    const char *chosen = node_from(all, 0).count < all.count ? "node" : NULL;
    split_by_node(all, false);
    for (const char *const *level = levels; *level && !chosen; level++)
        if (color_by_resource(all, *level) > 1)
            chosen = *level;
    if (!chosen)
        color_all(all, MPI_UNDEFINED);
    for (int i = 0; i < all.count; i++)
        all.at[i]->resource = chosen;
}

static void split_along_network(struct voters all, const char *hint)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct split_node));
    for (int first = 0; first < all.count;) {
        struct split_node node = {all.at[first]->place.host, node_from(all, first).count, 0};
        g_array_append_val(list, node);
        first += node.ranks;
    }
    struct split_node *nodes = (struct split_node *)list->data;
    if (!split_by_network(nodes, (int)list->len, hint))
        return;
    g_autoptr(GHashTable) colors = g_hash_table_new(NULL, NULL);
    for (int i = 0, first = 0; i < (int)list->len; first += nodes[i++].ranks) {
        int64_t cluster = platform_host(mpi.platform, nodes[i].host)->cluster->first_host;
        void *part = (void *)(cluster << 32 | nodes[i].part);
        if (!g_hash_table_contains(colors, part))
            g_hash_table_insert(colors, part, GINT_TO_POINTER(i));
        color_all(node_from(all, first), GPOINTER_TO_INT(g_hash_table_lookup(colors, part)));
    }
}

static void split_neighbourhood(struct voters all)
{
    bool differ;
    const char *network = common_hint(all, "network_topo", &differ);
    if (!common_hint(all, "nbhd_common_dirname", &differ)) {
        if (network)
            split_along_network(all, network);
    } else if (all.at[0]->folder_is_shared) {
        color_all(all, 0);
    } else {
        split_by_node(all, false);
    }
}

static int by_host(const void *left, const void *right)
{
    struct place a = (*(struct ballot *const *)left)->place,
                 b = (*(struct ballot *const *)right)->place;
    return a.host != b.host ? a.host - b.host : a.rank - b.rank;
}

static void count_ballots(void **ballots, int count)
{
    g_autofree struct ballot **at = g_new(struct ballot *, (size_t)count);
    struct voters all = {at, 0};
    bool one_type = true;
    for (int i = 0; i < count; i++) {
        struct ballot *ballot = ballots[i];
        if (ballot->type != MPI_UNDEFINED)
            at[all.count++] = ballot;
        one_type &= ballot->type == MPI_UNDEFINED || ballot->type == at[0]->type;
    }
    for (int i = 0; !one_type && i < all.count; i++)
        at[i]->error_class = MPI_ERR_ARG;
    if (all.count == 0 || !one_type)
        return;
    qsort(at, (size_t)all.count, sizeof *at, by_host);
    if (at[0]->type == MPI_COMM_TYPE_SHARED)
        split_by_node(all, true);
    else if (at[0]->type == MPI_COMM_TYPE_HW_GUIDED)
        split_guided(all);
    else if (at[0]->type == MPI_COMM_TYPE_HW_UNGUIDED)
        split_unguided(all);
    else
        split_neighbourhood(all);
}

int comm_split_type(struct comm *comm, int type, int key, struct info *info, struct comm **result)
{
    if (type != MPI_UNDEFINED &&
        (type < MPI_COMM_TYPE_SHARED || type > MPIX_COMM_TYPE_NEIGHBORHOOD))
        return mpi_error(MPI_ERR_ARG, "was given %d, which is no type of split", type);
    const char *folder = info_get(info, "nbhd_common_dirname");
    g_autofree char *path = folder ? storage_path(rank_working_folder(), folder) : NULL;
    struct ballot ballot = {
        type,        info, rank_current->place, path && storage_is_shared(path), MPI_UNDEFINED,
        MPI_SUCCESS, NULL};
    coll_meet(comm, (struct coll_cost){.pattern = COLL_ALLGATHER, .bytes = 2 * sizeof(int)},
              &ballot, count_ballots);
    *result = comm_partition(comm, ballot.color, key);
    if (ballot.error_class != MPI_SUCCESS)
        return mpi_error(ballot.error_class, "was given another %s on other ranks",
                         ballot.error_class == MPI_ERR_ARG ? "type of split" : RESOURCE_KEY);
    if (ballot.resource && info)
        info_set(info, RESOURCE_KEY, ballot.resource);
    return MPI_SUCCESS;
}
