/* Communicators. One exists once, and each of its ranks has a small view of it. */
#pragma once

#include "mpi/comm/group.h"

struct comm_shared {
    int references;
    int id;                   /* unique in the run */
    struct group *group;      /* of an intercommunicator, both sides, one after the other */
    int first_side_size;      /* of an intercommunicator; otherwise 0 */
    struct coll_shared *coll; /* made by coll/ at first use */
    void (*free_coll)(struct coll_shared *coll);
    struct group *sides[2];    /* of an intercommunicator */
    struct topology *topology; /* or NULL */
};

struct comm {
    struct comm_shared *shared;
    int references;
    MPI_Comm handle; /* MPI_COMM_NULL for the simulator's own, and after MPI_Comm_free */
    int rank;        /* in `group` */
    int member;      /* in shared->group; differs from `rank` only in an intercommunicator */
    struct group *group;
    struct group *remote; /* the group that peers are counted in: `group`, unless it is inter */
    uint32_t collectives; /* how many this rank has started, which matches them across ranks */
    uint32_t duplicates;  /* the same for its duplicates */
    unsigned assertions;  /* a bit for each mpi_assert_ hint that is true */
};

/* NULL if the handle is not valid. */
struct comm *comm_of(MPI_Comm handle);

/* They may be called in an event. */
struct comm *comm_hold(struct comm *comm);
void comm_release(struct comm *comm);

static inline int comm_size(const struct comm *comm)
{
    return comm->group->size;
}

static inline bool comm_is_inter(const struct comm *comm)
{
    return comm->shared->first_side_size > 0;
}

static inline struct process *comm_peer(const struct comm *comm, int rank)
{
    return process_at(group_at(comm->remote, rank));
}

/* It takes over the references to the groups, and starts with one reference for each member, which
 * comm_join takes over. `second` is NULL unless it is an intercommunicator. */
struct comm_shared *comm_shared_new(struct group *first, struct group *second);

/* The running rank's view of it. */
struct comm *comm_join(struct comm_shared *shared);

/* Gives a new communicator, and the caller's reference to it, to the program. It gets the error
 * handler of `parent`. NULL gives MPI_COMM_NULL. */
MPI_Comm comm_publish(struct comm *comm, const struct comm *parent);

/* Appends "MPI_COMM_WORLD", or "a communicator of 4 ranks", for messages. */
void comm_describe(const struct comm *comm, GString *text);

/* The running rank's neighbours in the topology, in the standard's order; some may be
 * MPI_PROC_NULL. The arrays live as long as the communicator. Fails with MPI_ERR_TOPOLOGY. */
struct neighbours {
    int source_count, destination_count;
    const int *sources, *destinations;
};
int comm_neighbours(struct comm *comm, struct neighbours *neighbours);

/* Which of a source's destinations is the other end of the rank's edge from it; -1 if none is.
 * Edges between two ranks of a graph pair up in order. */
int comm_matching_edge(const struct comm *comm, int edge);
