/* Virtual topologies. */
#include "abi/abi.h"
#include "abi/arguments.h"
#include "mpi/newcomm/topologies.h"

int abi_topo_test(struct comm *comm, int *status)
{
    *status = comm->shared->topology ? comm->shared->topology->kind : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int abi_dims_create(int nnodes, int ndims, int *dims)
{
    MPI_TRY(argument_count(nnodes, "nnodes"));
    MPI_TRY(argument_count(ndims, "ndims"));
    MPI_TRY(argument_array(dims, ndims, "dims"));
    int open = 0, rest = nnodes;
    for (int i = 0; i < ndims; i++) {
        if (dims[i] < 0 || (dims[i] > 0 && rest % dims[i] != 0))
            return mpi_error(MPI_ERR_DIMS, "cannot lay out %d ranks with %d as dims[%d]", nnodes,
                             dims[i], i);
        open += dims[i] == 0;
        rest /= MAX(dims[i], 1);
    }
    if (open == 0)
        return MPI_SUCCESS;
    if (nnodes == 0)
        return mpi_error(MPI_ERR_DIMS, "cannot lay out 0 ranks");
    const int *factors = topology_balanced_factors(rest, open);
    for (int i = 0; i < ndims; i++)
        if (dims[i] == 0)
            dims[i] = *factors++;
    return MPI_SUCCESS;
}

/* The class of the error for a grid that is too large depends on the call, as in MPICH. */
static int measure_grid(const struct comm *comm, int ndims, const int *dims, const int *periods,
                        int too_large, int *size)
{
    MPI_TRY(argument_intra(comm));
    MPI_TRY(argument_count(ndims, "ndims"));
    MPI_TRY(argument_array(dims, ndims, "dims"));
    MPI_TRY(argument_array(periods, ndims, "periods"));
    *size = 1;
    for (int i = 0; i < ndims; i++) {
        if (dims[i] < 0)
            return mpi_error(MPI_ERR_DIMS, "was given %d as dims[%d]", dims[i], i);
        if ((int64_t)*size * dims[i] > comm_size(comm))
            return mpi_error(too_large, "was given a grid larger than the communicator's %d ranks",
                             comm_size(comm));
        *size *= dims[i];
    }
    return MPI_SUCCESS;
}

int abi_cart_create(struct comm *comm_old, int ndims, const int *dims, const int *periods,
                    int reorder, MPI_Comm *comm_cart)
{
    int size = 0;
    *comm_cart = MPI_COMM_NULL;
    MPI_TRY(measure_grid(comm_old, ndims, dims, periods, MPI_ERR_ARG, &size));
    *comm_cart =
        comm_publish(topology_create_grid(comm_old, size, ndims, dims, periods, reorder), comm_old);
    return MPI_SUCCESS;
}

int abi_cart_map(struct comm *comm, int ndims, const int *dims, const int *periods, int *newrank)
{
    int size = 0;
    MPI_TRY(measure_grid(comm, ndims, dims, periods, MPI_ERR_DIMS, &size));
    *newrank = comm->rank < size ? comm->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

/* The grid, for a call that takes an array with an element for each dimension. */
static int resolve_grid(const struct comm *comm, const int *array, int length, const char *name,
                        const struct topology **grid)
{
    MPI_TRY(topology_resolve(comm, MPI_CART, grid));
    if (length < (*grid)->dimension_count)
        return mpi_error(MPI_ERR_ARG, "was given room for %d dimensions, but the grid has %d",
                         length, (*grid)->dimension_count);
    return argument_array(array, (*grid)->dimension_count, name);
}

int abi_cart_sub(struct comm *comm, const int *remain_dims, MPI_Comm *newcomm)
{
    const struct topology *grid;
    MPI_TRY(resolve_grid(comm, remain_dims, G_MAXINT, "remain_dims", &grid));
    *newcomm = comm_publish(topology_create_subgrid(comm, remain_dims), comm);
    return MPI_SUCCESS;
}

int abi_cartdim_get(struct comm *comm, int *ndims)
{
    const struct topology *grid;
    MPI_TRY(topology_resolve(comm, MPI_CART, &grid));
    *ndims = grid->dimension_count;
    return MPI_SUCCESS;
}

int abi_cart_coords(struct comm *comm, int rank, int maxdims, int *coords)
{
    const struct topology *grid;
    MPI_TRY(resolve_grid(comm, coords, maxdims, "coords", &grid));
    MPI_TRY(argument_rank(rank, comm->group, "rank"));
    topology_coordinates(grid, rank, coords);
    return MPI_SUCCESS;
}

/* Copies as many of `count` numbers as there is room for. */
static int give_ints(int *to, int room, const int *from, int count, const char *name)
{
    if (room < 0)
        return mpi_error(MPI_ERR_ARG, "was given %d as the length of %s", room, name);
    MPI_TRY(argument_array(to, MIN(room, count), name));
    for (int i = 0; i < MIN(room, count); i++)
        to[i] = from[i];
    return MPI_SUCCESS;
}

int abi_cart_get(struct comm *comm, int maxdims, int *dims, int *periods, int *coords)
{
    MPI_TRY(abi_cart_coords(comm, comm->rank, maxdims, coords));
    const struct topology *grid = comm->shared->topology;
    MPI_TRY(give_ints(dims, maxdims, grid->dimensions, grid->dimension_count, "dims"));
    return give_ints(periods, maxdims, grid->periodic, grid->dimension_count, "periods");
}

int abi_cart_rank(struct comm *comm, const int *coords, int *rank)
{
    const struct topology *grid;
    MPI_TRY(resolve_grid(comm, coords, G_MAXINT, "coords", &grid));
    int reached = 0;
    for (int i = 0; i < grid->dimension_count; i++) {
        reached = topology_shift(grid, reached, i, coords[i]);
        if (reached == MPI_PROC_NULL)
            return mpi_error(MPI_ERR_ARG, "was given %d as coords[%d], which must be 0 to %d",
                             coords[i], i, grid->dimensions[i] - 1);
    }
    *rank = reached;
    return MPI_SUCCESS;
}

int abi_cart_shift(struct comm *comm, int direction, int disp, int *rank_source, int *rank_dest)
{
    const struct topology *grid;
    MPI_TRY(topology_resolve(comm, MPI_CART, &grid));
    if (direction < 0 || direction >= grid->dimension_count)
        return mpi_error(grid->dimension_count ? MPI_ERR_ARG : MPI_ERR_TOPOLOGY,
                         "was given direction %d, but the grid has %d dimensions", direction,
                         grid->dimension_count);
    *rank_source = topology_shift(grid, comm->rank, direction, -(int64_t)disp);
    *rank_dest = topology_shift(grid, comm->rank, direction, disp);
    return MPI_SUCCESS;
}

static int check_graph(const struct comm *comm, int nnodes, const int *index, const int *edges)
{
    MPI_TRY(argument_intra(comm));
    if (nnodes < 0 || nnodes > comm_size(comm))
        return mpi_error(MPI_ERR_ARG,
                         "was given a graph of %d nodes for a communicator of %d ranks", nnodes,
                         comm_size(comm));
    MPI_TRY(argument_array(index, nnodes, "index"));
    int edge_count = 0;
    for (int i = 0; i < nnodes; edge_count = index[i++])
        if (index[i] < edge_count)
            return mpi_error(MPI_ERR_ARG, "was given %d as index[%d], which must be at least %d",
                             index[i], i, edge_count);
    MPI_TRY(argument_array(edges, edge_count, "edges"));
    for (int i = 0; i < edge_count; i++)
        if (edges[i] < 0 || edges[i] >= nnodes)
            return mpi_error(MPI_ERR_ARG, "was given %d as edges[%d], but the nodes are 0 to %d",
                             edges[i], i, nnodes - 1);
    return MPI_SUCCESS;
}

int abi_graph_create(struct comm *comm_old, int nnodes, const int *index, const int *edges,
                     int reorder, MPI_Comm *comm_graph)
{
    *comm_graph = MPI_COMM_NULL;
    MPI_TRY(check_graph(comm_old, nnodes, index, edges));
    *comm_graph =
        comm_publish(topology_create_graph(comm_old, nnodes, index, edges, reorder), comm_old);
    return MPI_SUCCESS;
}

int abi_graph_map(struct comm *comm, int nnodes, const int *index, const int *edges, int *newrank)
{
    MPI_TRY(check_graph(comm, nnodes, index, edges));
    *newrank = comm->rank < nnodes ? comm->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int abi_graphdims_get(struct comm *comm, int *nnodes, int *nedges)
{
    const struct topology *graph;
    MPI_TRY(topology_resolve(comm, MPI_GRAPH, &graph));
    *nnodes = graph->size;
    *nedges = graph->edge_ends[graph->size - 1];
    return MPI_SUCCESS;
}

int abi_graph_get(struct comm *comm, int maxindex, int maxedges, int *index, int *edges)
{
    const struct topology *graph;
    MPI_TRY(topology_resolve(comm, MPI_GRAPH, &graph));
    MPI_TRY(give_ints(index, maxindex, graph->edge_ends, graph->size, "index"));
    return give_ints(edges, maxedges, graph->edges, graph->edge_ends[graph->size - 1], "edges");
}

static int resolve_node(const struct comm *comm, int rank, struct edge_list *edges)
{
    const struct topology *graph;
    MPI_TRY(topology_resolve(comm, MPI_GRAPH, &graph));
    MPI_TRY(argument_rank(rank, comm->group, "rank"));
    *edges = topology_graph_edges(graph, rank);
    return MPI_SUCCESS;
}

int abi_graph_neighbors_count(struct comm *comm, int rank, int *nneighbors)
{
    struct edge_list edges = {0};
    MPI_TRY(resolve_node(comm, rank, &edges));
    *nneighbors = edges.count;
    return MPI_SUCCESS;
}

int abi_graph_neighbors(struct comm *comm, int rank, int maxneighbors, int *neighbors)
{
    struct edge_list edges = {0};
    MPI_TRY(resolve_node(comm, rank, &edges));
    return give_ints(neighbors, maxneighbors, edges.ranks, edges.count, "neighbors");
}

static struct edge_list edge_list_of(int count, const int *ranks, const int *weights)
{
    return (struct edge_list){count, ranks, weights == MPI_UNWEIGHTED ? NULL : weights};
}

static int check_edges(const struct comm *comm, int count, const int *ranks, const int *weights,
                       const char *name)
{
    if (count < 0)
        return mpi_error(MPI_ERR_ARG, "was given %d %s", count, name);
    MPI_TRY(argument_array(ranks, count, name));
    MPI_TRY(argument_array(weights == MPI_WEIGHTS_EMPTY ? NULL : weights, count, "weights"));
    for (int i = 0; i < count; i++) {
        if (ranks[i] != MPI_PROC_NULL)
            MPI_TRY(argument_rank(ranks[i], comm->group, "the end of an edge"));
        if (weights != MPI_UNWEIGHTED)
            MPI_TRY(argument_count(weights[i], "a weight"));
    }
    return MPI_SUCCESS;
}

int abi_dist_graph_create_adjacent(struct comm *comm_old, int indegree, const int *sources,
                                   const int *sourceweights, int outdegree, const int *destinations,
                                   const int *destweights, struct info *info, int reorder,
                                   MPI_Comm *comm_dist_graph)
{
    (void)info, (void)reorder; /* they allow a reordering, and MPICH makes none */
    MPI_TRY(argument_intra(comm_old));
    MPI_TRY(check_edges(comm_old, indegree, sources, sourceweights, "sources"));
    MPI_TRY(check_edges(comm_old, outdegree, destinations, destweights, "destinations"));
    bool weighted = sourceweights != MPI_UNWEIGHTED;
    if (indegree > 0 && outdegree > 0 && weighted != (destweights != MPI_UNWEIGHTED))
        return mpi_error(MPI_ERR_TOPOLOGY, "was given MPI_UNWEIGHTED for only one direction");
    struct comm *created =
        topology_create_adjacent(comm_old, edge_list_of(indegree, sources, sourceweights),
                                 edge_list_of(outdegree, destinations, destweights), weighted);
    *comm_dist_graph = comm_publish(created, comm_old);
    return MPI_SUCCESS;
}

int abi_dist_graph_create(struct comm *comm_old, int n, const int *sources, const int *degrees,
                          const int *destinations, const int *weights, struct info *info,
                          int reorder, MPI_Comm *comm_dist_graph)
{
    (void)info, (void)reorder;
    MPI_TRY(argument_intra(comm_old));
    MPI_TRY(argument_count(n, "n"));
    MPI_TRY(argument_array(sources, n, "sources"));
    MPI_TRY(argument_array(degrees, n, "degrees"));
    int count = 0;
    for (int i = 0; i < n; i++) {
        MPI_TRY(argument_rank(sources[i], comm_old->group, "a source"));
        MPI_TRY(argument_count(degrees[i], "a degree"));
        if (__builtin_add_overflow(count, degrees[i], &count))
            return mpi_error(MPI_ERR_ARG, "was given more than %d edges", G_MAXINT);
    }
    MPI_TRY(check_edges(comm_old, count, destinations, weights, "destinations"));
    for (int i = 0; i < count; i++) /* MPI_PROC_NULL cannot be told of its edge */
        MPI_TRY(argument_rank(destinations[i], comm_old->group, "a destination"));
    struct edge_bundles bundles = {n, sources, degrees, edge_list_of(count, destinations, weights),
                                   weights != MPI_UNWEIGHTED};
    *comm_dist_graph = comm_publish(topology_create_distributed(comm_old, bundles), comm_old);
    return MPI_SUCCESS;
}

int abi_dist_graph_neighbors_count(struct comm *comm, int *indegree, int *outdegree, int *weighted)
{
    const struct topology *graph;
    MPI_TRY(topology_resolve(comm, MPI_DIST_GRAPH, &graph));
    const struct adjacency *own = graph->adjacencies[comm->rank];
    *indegree = own->in.count;
    *outdegree = own->out.count;
    *weighted = own->weighted;
    return MPI_SUCCESS;
}

static int give_edges(const struct edges *edges, int room, int *ranks, int *weights,
                      const char *name)
{
    MPI_TRY(give_ints(ranks, room, edges->ranks, edges->count, name));
    if (!edges->weights || weights == MPI_UNWEIGHTED)
        return MPI_SUCCESS;
    return give_ints(weights, room, edges->weights, edges->count, "weights");
}

int abi_dist_graph_neighbors(struct comm *comm, int maxindegree, int *sources, int *sourceweights,
                             int maxoutdegree, int *destinations, int *destweights)
{
    const struct topology *graph;
    MPI_TRY(topology_resolve(comm, MPI_DIST_GRAPH, &graph));
    const struct adjacency *own = graph->adjacencies[comm->rank];
    MPI_TRY(give_edges(&own->in, maxindegree, sources, sourceweights, "sources"));
    return give_edges(&own->out, maxoutdegree, destinations, destweights, "destinations");
}
