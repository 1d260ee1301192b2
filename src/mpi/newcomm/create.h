/* Making communicators. Each function is collective, costs what MPICH's does, and blocks unless it
 * says otherwise. The results have no handle yet, and are NULL for a rank that is left out. */
#pragma once

#include "mpi/coll/coll.h"

/* MPICH agrees on a context id by reducing a mask of the free ones, of 65 words. */
#define COMM_CONTEXT_COST ((struct coll_cost){.pattern = COLL_ALLREDUCE, .bytes = 260, .count = 65})

/* A duplicate, with the topology. It takes no time: the caller plays COMM_CONTEXT_COST. */
struct comm *comm_clone(struct comm *comm);

/* A duplicate with no handle, attributes or topology, for a window or file to synchronise on. It is
 * collective, costs what MPI_Comm_dup does, and blocks. */
struct comm *comm_dup_private(struct comm *comm);

/* MPI_Comm_split, at its cost, without a handle: the result is NULL for the color MPI_UNDEFINED.
 * Any other int is a color. It is collective, and blocks. */
struct comm *comm_split(struct comm *comm, int color, int key);

/* comm_split, where all ranks know each other's colors and keys and so need not exchange them. */
struct comm *comm_partition(struct comm *comm, int color, int key);

/* MPI_Comm_create and MPI_Comm_create_group, for a group within that of `comm`. */
struct comm *comm_create(struct comm *comm, struct group *group);
struct comm *comm_create_group(struct comm *comm, struct group *group, int tag);

/* How the leader of one side reaches that of the other. `peers` is NULL on the other ranks. */
struct comm_bridge {
    struct comm *peers;
    int remote_leader, tag;
};

/* Fails on every rank if the two groups overlap. */
int comm_create_inter(struct comm *local, int leader, struct comm_bridge bridge,
                      struct comm **result);
struct comm *comm_merge(struct comm *inter, bool high);
