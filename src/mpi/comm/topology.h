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
    struct sorted_edge **sorted_edges; /* by rank, of those in a graph that have been matched */
};

struct topology *topology_hold(struct topology *topology);
void topology_release(struct topology *topology);

/* Fails with MPI_ERR_TOPOLOGY unless the communicator has a topology of that kind. */
int topology_resolve(const struct comm *comm, int kind, const struct topology **topology);

/* Edges as the program lists them. `weights` is NULL for an unweighted graph. */
struct edge_list {
    int count;
    const int *ranks, *weights;
};

struct adjacency **adjacency_slot(struct topology *topology, int rank);

/* One block, with room for that many edges and none in it yet. */
struct adjacency *adjacency_new(int in, int out, bool weighted);
void edges_add(struct edges *edges, int rank, int weight);

void topology_coordinates(const struct topology *grid, int rank, int *coordinates);

/* The rank that lies `steps` from `rank` along a dimension, or MPI_PROC_NULL beyond an edge. */
int topology_shift(const struct topology *grid, int rank, int dimension, int64_t steps);

struct edge_list topology_graph_edges(const struct topology *graph, int rank);

/* `count` factors of `product`, largest first, as MPI_Dims_create picks them. The result is good
 * until the end of the run. */
const int *topology_balanced_factors(int product, int count);
