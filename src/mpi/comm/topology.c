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

int comm_neighbours(struct comm *comm, struct neighbours *neighbours)
{
    struct topology *topology = comm->shared->topology;
    if (!topology)
        return mpi_error(MPI_ERR_TOPOLOGY, "was given a communicator with no topology");
    if (topology->kind == MPI_CART) {
        struct edges both = grid_edges(topology, comm->rank);
        *neighbours = (struct neighbours){both.count, both.count, both.ranks, both.ranks, true};
    } else if (topology->kind == MPI_GRAPH) {
        struct edge_list both = topology_graph_edges(topology, comm->rank);
        *neighbours = (struct neighbours){both.count, both.count, both.ranks, both.ranks, false};
    } else {
        const struct adjacency *own = topology->adjacencies[comm->rank];
        *neighbours = (struct neighbours){own->in.count, own->out.count, own->in.ranks,
                                          own->out.ranks, false};
    }
    return MPI_SUCCESS;
}
