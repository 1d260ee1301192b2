/* Virtual topologies. One exists once, for all ranks of a communicator and of its duplicates. Ranks
 * are never reordered. */
#pragma once

#include "mpi/comm/comm.h"

/* One rank's edges in one direction. */
struct edges {
    int count;
    int *ranks, *weights;
};

struct adjacency {
    struct edges in, out;
    bool weighted;
};

struct topology {
    int references;
    int kind; /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */
    int size;
    int dimension_count; /* of a grid */
    int *dimensions, *periodic;
    int *edge_ends, *edges; /* of a graph, as MPI_Graph_create takes them */
    /* By rank: of a distributed graph, and of the ranks of a grid that have asked for it. */
    struct adjacency **adjacencies;
};

struct topology *topology_hold(struct topology *topology);
void topology_release(struct topology *topology);

/* Fails with MPI_ERR_TOPOLOGY unless the communicator has a topology of that kind. */
int topology_resolve(const struct comm *comm, int kind, const struct topology **topology);

/* These are collective, and give NULL to the ranks beyond `size`. Arguments must be valid. */
struct comm *topology_create_grid(struct comm *comm, int size, int dimension_count,
                                  const int *dimensions, const int *periodic, bool reorder);
struct comm *topology_create_subgrid(struct comm *comm, const int *remain);
struct comm *topology_create_graph(struct comm *comm, int size, const int *edge_ends,
                                   const int *edges, bool reorder);

/* Edges as the program lists them. `weights` is NULL for an unweighted graph. */
struct edge_list {
    int count;
    const int *ranks, *weights;
};

struct comm *topology_create_adjacent(struct comm *comm, struct edge_list in, struct edge_list out,
                                      bool weighted);

/* The edges in `destinations` start at sources[0], degrees[0] times, and so on. */
struct edge_bundles {
    int count;
    const int *sources, *degrees;
    struct edge_list destinations;
    bool weighted;
};

struct comm *topology_create_distributed(struct comm *comm, struct edge_bundles bundles);

void topology_coordinates(const struct topology *grid, int rank, int *coordinates);

/* The rank that lies `steps` from `rank` along a dimension, or MPI_PROC_NULL beyond an edge. */
int topology_shift(const struct topology *grid, int rank, int dimension, int64_t steps);

struct edge_list topology_graph_edges(const struct topology *graph, int rank);

/* `count` factors of `product`, largest first, as MPI_Dims_create picks them. The result is good
 * until the end of the run. */
const int *topology_balanced_factors(int product, int count);
