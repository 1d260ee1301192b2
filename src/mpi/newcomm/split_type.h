/* MPI_Comm_split_type, answered from the modelled machine. */
#pragma once

#include "mpi/comm/comm.h"
#include "mpi/object/info.h"

/* Collective, and blocks. An unguided split writes the resource that it chose into `info`. */
int comm_split_type(struct comm *comm, int type, int key, struct info *info, struct comm **result);

/* A node that takes part in a split by the network. */
struct split_node {
    int host;
    int ranks;
    int64_t part; /* equal for nodes of one cluster that belong together */
};

/* Fills in the parts for a "network_topo" hint; the nodes are in the order of their hosts. Returns
 * false if the hint is unknown, or the network has no such structure. */
bool split_by_network(struct split_node *nodes, int count, const char *hint);
