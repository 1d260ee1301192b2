#include "mpi/comm/topology.h"

struct topology *topology_hold(struct topology *topology)
{
    topology->references++;
    return topology;
}

void topology_release(struct topology *topology)
{
    if (--topology->references > 0)
        return;
    for (int rank = 0; topology->adjacencies && rank < topology->size; rank++)
        g_free(topology->adjacencies[rank]);
    g_free(topology->adjacencies);
    for (int rank = 0; topology->sorted_edges && rank < topology->size; rank++)
        g_free(topology->sorted_edges[rank]);
    g_free(topology->sorted_edges);
    g_free(topology->dimensions);
    g_free(topology->periodic);
    g_free(topology->edge_ends);
    g_free(topology->edges);
    g_free(topology);
}

int topology_resolve(const struct comm *comm, int kind, const struct topology **topology)
{
    *topology = comm->shared->topology;
    if (*topology && (*topology)->kind == kind)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_TOPOLOGY, "was given a communicator with no %s topology",
                     kind == MPI_CART    ? "Cartesian"
                     : kind == MPI_GRAPH ? "graph"
                                         : "distributed graph");
}

struct adjacency **adjacency_slot(struct topology *topology, int rank)
{
    if (!topology->adjacencies)
        topology->adjacencies = g_new0(struct adjacency *, (size_t)topology->size);
    return &topology->adjacencies[rank];
}

struct adjacency *adjacency_new(int in, int out, bool weighted)
{
    size_t numbers = ((size_t)in + (size_t)out) * (weighted ? 2 : 1);
    struct adjacency *adjacency = g_malloc(sizeof *adjacency + numbers * sizeof(int));
    int *ranks = (int *)(adjacency + 1), *weights = ranks + in + out;
    *adjacency = (struct adjacency){{0, ranks, weighted ? weights : NULL},
                                    {0, ranks + in, weighted ? weights + in : NULL},
                                    weighted};
    return adjacency;
}

void edges_add(struct edges *edges, int rank, int weight)
{
    if (edges->weights)
        edges->weights[edges->count] = weight;
    edges->ranks[edges->count++] = rank;
}

void topology_coordinates(const struct topology *grid, int rank, int *coordinates)
{
    for (int i = grid->dimension_count - 1; i >= 0; i--) {
        coordinates[i] = rank % grid->dimensions[i];
        rank /= grid->dimensions[i];
    }
}

int topology_shift(const struct topology *grid, int rank, int dimension, int64_t steps)
{
    int stride = 1, length = grid->dimensions[dimension];
    for (int i = dimension + 1; i < grid->dimension_count; i++)
        stride *= grid->dimensions[i];
    int from = rank / stride % length;
    int64_t to = from + steps;
    if (grid->periodic[dimension])
        to = (to % length + length) % length;
    return to >= 0 && to < length ? rank + ((int)to - from) * stride : MPI_PROC_NULL;
}

struct edge_list topology_graph_edges(const struct topology *graph, int rank)
{
    int begin = rank > 0 ? graph->edge_ends[rank - 1] : 0;
    return (struct edge_list){graph->edge_ends[rank] - begin, graph->edges + begin, NULL};
}

static struct edges grid_edges(struct topology *grid, int rank)
{
    struct adjacency **slot = adjacency_slot(grid, rank);
    if (!*slot) {
        *slot = adjacency_new(2 * grid->dimension_count, 0, false);
        for (int i = 0; i < 2 * grid->dimension_count; i++)
            edges_add(&(*slot)->in, topology_shift(grid, rank, i / 2, i % 2 ? 1 : -1), 0);
    }
    return (*slot)->in;
}

static struct neighbours neighbours_of(struct topology *topology, int rank)
{
    if (topology->kind == MPI_CART) {
        struct edges both = grid_edges(topology, rank);
        return (struct neighbours){both.count, both.count, both.ranks, both.ranks};
    }
    if (topology->kind == MPI_GRAPH) {
        struct edge_list both = topology_graph_edges(topology, rank);
        return (struct neighbours){both.count, both.count, both.ranks, both.ranks};
    }
    const struct adjacency *own = topology->adjacencies[rank];
    return (struct neighbours){own->in.count, own->out.count, own->in.ranks, own->out.ranks};
}

int comm_neighbours(struct comm *comm, struct neighbours *neighbours)
{
    if (!comm->shared->topology)
        return mpi_error(MPI_ERR_TOPOLOGY, "was given a communicator with no topology");
    *neighbours = neighbours_of(comm->shared->topology, comm->rank);
    return MPI_SUCCESS;
}

struct sorted_edge {
    int peer, index;
};

static int compare_edges(const void *first, const void *second)
{
    const struct sorted_edge *a = first, *b = second;
    return a->peer != b->peer ? a->peer - b->peer : a->index - b->index;
}

static void sort_edges(struct sorted_edge *sorted, const int *peers, int count)
{
    for (int i = 0; i < count; i++)
        sorted[i] = (struct sorted_edge){peers[i], i};
    qsort(sorted, (size_t)count, sizeof *sorted, compare_edges);
}

/* Its sources, and then its destinations. */
static const struct sorted_edge *sorted_edges_of(struct topology *topology, int rank)
{
    if (!topology->sorted_edges)
        topology->sorted_edges = g_new0(struct sorted_edge *, (size_t)topology->size);
    struct sorted_edge **sorted = &topology->sorted_edges[rank];
    if (!*sorted) {
        struct neighbours own = neighbours_of(topology, rank);
        *sorted = g_new(struct sorted_edge, (size_t)(own.source_count + own.destination_count) + 1);
        sort_edges(*sorted, own.sources, own.source_count);
        sort_edges(*sorted + own.source_count, own.destinations, own.destination_count);
    }
    return *sorted;
}

static int edges_before(const struct sorted_edge *sorted, int count, struct sorted_edge edge)
{
    int low = 0;
    for (int high = count; low < high;) {
        int middle = low + (high - low) / 2;
        if (compare_edges(&sorted[middle], &edge) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int comm_matching_edge(const struct comm *comm, int edge)
{
    struct topology *topology = comm->shared->topology;
    if (topology->kind == MPI_CART)
        return edge ^ 1;
    struct neighbours mine = neighbours_of(topology, comm->rank);
    int source = mine.sources[edge];
    struct neighbours theirs = neighbours_of(topology, source);
    const struct sorted_edge *in = sorted_edges_of(topology, comm->rank);
    const struct sorted_edge *out = sorted_edges_of(topology, source) + theirs.source_count;
    int earlier = edges_before(in, mine.source_count, (struct sorted_edge){source, edge}) -
                  edges_before(in, mine.source_count, (struct sorted_edge){source, 0});
    int at =
        edges_before(out, theirs.destination_count, (struct sorted_edge){comm->rank, 0}) + earlier;
    return at < theirs.destination_count && out[at].peer == comm->rank ? out[at].index : -1;
}
