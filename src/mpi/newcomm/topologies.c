#include "mpi/newcomm/topologies.h"

#include "mpi/newcomm/create.h"

/* A new topology for the first member of a new communicator to fill in. NULL for the others. */
static struct topology *attach(struct comm *comm, int kind)
{
    if (!comm || comm->shared->topology)
        return NULL;
    struct topology *topology = comm->shared->topology = g_new(struct topology, 1);
    *topology = (struct topology){.references = 1, .kind = kind, .size = comm_size(comm)};
    return topology;
}

static int *copy_ints(const int *numbers, int count)
{
    return g_memdup2(numbers, (size_t)count * sizeof(int));
}

/* MPICH splits the communicator if it may reorder, though that leaves the order as it was. */
static struct comm *first_ranks(struct comm *comm, int size, bool reorder)
{
    int color = comm->rank < size ? 0 : MPI_UNDEFINED;
    return (reorder ? comm_split : comm_partition)(comm, color, 0);
}

static void keep_dimensions(struct topology *grid, int count, const int *dimensions,
                            const int *periodic, const int *remain)
{
    grid->dimensions = g_new(int, (size_t)count);
    grid->periodic = g_new(int, (size_t)count);
    for (int i = 0; i < count; i++) {
        if (remain && !remain[i])
            continue;
        grid->dimensions[grid->dimension_count] = dimensions[i];
        grid->periodic[grid->dimension_count++] = periodic[i];
    }
}

struct comm *topology_create_grid(struct comm *comm, int size, int dimension_count,
                                  const int *dimensions, const int *periodic, bool reorder)
{
    struct comm *created = first_ranks(comm, size, reorder);
    struct topology *grid = attach(created, MPI_CART);
    if (grid)
        keep_dimensions(grid, dimension_count, dimensions, periodic, NULL);
    return created;
}

struct comm *topology_create_subgrid(struct comm *comm, const int *remain)
{
    const struct topology *whole = comm->shared->topology;
    int color = 0;
    bool any = false;
    for (int i = whole->dimension_count - 1, rest = comm->rank; i >= 0; i--) {
        any |= remain[i] != 0;
        if (!remain[i])
            color = color * whole->dimensions[i] + rest % whole->dimensions[i];
        rest /= whole->dimensions[i];
    }
    if (!any) /* MPICH gives the grid of no dimensions to rank 0 alone */
        return topology_create_grid(comm, 1, 0, NULL, NULL, false);
    struct comm *created = comm_split(comm, color, 0);
    struct topology *grid = attach(created, MPI_CART);
    if (grid)
        keep_dimensions(grid, whole->dimension_count, whole->dimensions, whole->periodic, remain);
    return created;
}

struct comm *topology_create_graph(struct comm *comm, int size, const int *edge_ends,
                                   const int *edges, bool reorder)
{
    struct comm *created = first_ranks(comm, size, reorder);
    struct topology *graph = attach(created, MPI_GRAPH);
    if (graph) {
        graph->edge_ends = copy_ints(edge_ends, size);
        graph->edges = copy_ints(edges, edge_ends[size - 1]);
    }
    return created;
}

static int weight_of(struct edge_list list, int edge)
{
    return list.weights ? list.weights[edge] : 1;
}

static struct comm *adopt(struct comm *created, struct adjacency *adjacency)
{
    attach(created, MPI_DIST_GRAPH);
    *adjacency_slot(created->shared->topology, created->rank) = adjacency;
    return created;
}

struct comm *topology_create_adjacent(struct comm *comm, struct edge_list in, struct edge_list out,
                                      bool weighted)
{
    struct adjacency *adjacency = adjacency_new(in.count, out.count, weighted);
    for (int i = 0; i < in.count; i++)
        edges_add(&adjacency->in, in.ranks[i], weight_of(in, i));
    for (int i = 0; i < out.count; i++)
        edges_add(&adjacency->out, out.ranks[i], weight_of(out, i));
    return adopt(comm_dup_private(comm), adjacency);
}

/* What a rank brings to MPI_Dist_graph_create, in the simulator's memory, and what it takes. */
struct declaration {
    struct declared_edge {
        int source, destination, weight;
    } * edges;
    int edge_count;
    bool weighted;
    GArray *messages; /* that carry them, as struct coll_message */
    int in_degree, out_degree, awaited;
    struct adjacency *result;
};

static int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* MPICH sends each rank one message of the edges that lead to it, and one of those that leave it.
 * An edge is its other end and a weight, even in a graph without weights. */
static GArray *plan_messages(const struct declaration *mine, int own_rank)
{
    size_t count = 2 * (size_t)mine->edge_count;
    g_autofree int *ends = g_new(int, count + 1);
    for (size_t i = 0; i < count; i++)
        ends[i] = i % 2 ? 2 * mine->edges[i / 2].source + 1 : 2 * mine->edges[i / 2].destination;
    qsort(ends, count, sizeof *ends, by_value);
    GArray *messages = g_array_new(FALSE, FALSE, sizeof(struct coll_message));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ends[end] == ends[first])
            end++;
        struct coll_message message = {ends[first] / 2, (int64_t)((end - first) * 2 * sizeof(int))};
        if (message.member != own_rank)
            g_array_append_val(messages, message);
    }
    return messages;
}

static void deal_edges(void **contributions, int count)
{
    struct declaration **all = (struct declaration **)contributions;
    for (int rank = 0; rank < count; rank++) {
        for (unsigned i = 0; i < all[rank]->messages->len; i++)
            all[g_array_index(all[rank]->messages, struct coll_message, i).member]->awaited++;
        for (int i = 0; i < all[rank]->edge_count; i++) {
            all[all[rank]->edges[i].source]->out_degree++;
            all[all[rank]->edges[i].destination]->in_degree++;
        }
    }
    for (int rank = 0; rank < count; rank++)
        all[rank]->result =
            adjacency_new(all[rank]->in_degree, all[rank]->out_degree, all[rank]->weighted);
    for (int rank = 0; rank < count; rank++) {
        for (int i = 0; i < all[rank]->edge_count; i++) {
            struct declared_edge edge = all[rank]->edges[i];
            edges_add(&all[edge.source]->result->out, edge.destination, edge.weight);
            edges_add(&all[edge.destination]->result->in, edge.source, edge.weight);
        }
    }
}

struct comm *topology_create_distributed(struct comm *comm, struct edge_bundles bundles)
{
    struct edge_list to = bundles.destinations;
    g_autofree struct declared_edge *edges = g_new(struct declared_edge, (size_t)to.count);
    for (int bundle = 0, edge = 0; bundle < bundles.count; bundle++)
        for (int i = 0; i < bundles.degrees[bundle]; i++, edge++)
            edges[edge] = (struct declared_edge){bundles.sources[bundle], to.ranks[edge],
                                                 weight_of(to, edge)};
    struct declaration mine = {
        .edges = edges, .edge_count = to.count, .weighted = bundles.weighted};
    g_autoptr(GArray) messages = mine.messages = plan_messages(&mine, comm->rank);
    struct comm *created = comm_dup_private(comm);
    struct coll_cost degrees = {.pattern = COLL_REDUCE_SCATTER,
                                .bytes = 2 * (int64_t)sizeof(int) * comm_size(comm),
                                .count = 2 * (int64_t)comm_size(comm)};
    coll_meet(comm, degrees, &mine, deal_edges);
    coll_exchange(comm, (struct coll_exchange){(const struct coll_message *)messages->data,
                                               (int)messages->len, mine.awaited});
    return adopt(created, mine.result);
}
