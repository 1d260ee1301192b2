/* Making communicators that have a topology. */
#pragma once

#include "mpi/comm/topology.h"

/* These are collective, and give NULL to the ranks beyond `size`. Arguments must be valid. */
struct comm *topology_create_grid(struct comm *comm, int size, int dimension_count,
                                  const int *dimensions, const int *periodic, bool reorder);
struct comm *topology_create_subgrid(struct comm *comm, const int *remain);
struct comm *topology_create_graph(struct comm *comm, int size, const int *edge_ends,
                                   const int *edges, bool reorder);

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
