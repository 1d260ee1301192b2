/* One rank's part in one of the program's collectives.
 *
 * Data does not travel in the algorithm's messages. It is all moved once, when the last member
 * joins. A member that is done before then takes what it needs from those who have joined, which
 * its messages have waited for, and leaves a copy of what the others need. */
#pragma once

#include "mpi/coll/blocks.h"
#include "mpi/coll/order.h"
#include "mpi/datatype/op.h"
#include "mpi/request/request.h"

/* Consecutive members. */
struct members {
    int first, count;
};

struct coll_request {
    struct request request;
    struct comm *comm;
    struct seat *seat; /* NULL once it is done */
    struct coll_order *order;
    bool delivered;
    int error;
    struct callback ended; /* just before its request is complete */

    enum {
        FLOW_COPY,       /* block i of `receive` is block `slot` of source i's `send` */
        FLOW_NEIGHBOURS, /* the same, along the topology */
        FLOW_REDUCE,     /* `receive` is the sources' reduction, from byte `result_offset` */
        FLOW_SCAN,       /* the reduction of the sources, which start at member 0 */
    } flow;
    struct blocks send, receive;
    struct members sources, targets;
    int slot;
    struct neighbours neighbours;
    struct op op;
    int64_t result_offset;
    int64_t fitting;       /* the bytes given to it that the check of sizes has found room for */
    struct uneven *uneven; /* until it has joined, if the members' blocks differ in size */
};

/* An empty collective of the running rank, for the caller to fill in. */
struct coll_request *coll_request_new(struct comm *comm);

void coll_request_join(struct coll_request *collective, struct agenda *agenda);

/* Joins, and then waits or gives the program a request. If `error`, the outcome of filling it in,
 * is not MPI_SUCCESS, it frees the collective and returns that. */
int coll_request_run(struct coll_request *collective, int error, struct agenda *agenda,
                     MPI_Request *request);

/* The members that a rank's peers are: all, or the other side of an intercommunicator. */
struct members coll_peers(const struct comm *comm);

/* NULL if it has not joined. */
static inline struct coll_request *coll_request_of(const struct meeting *meeting, int member)
{
    return meeting->seats[member] ? meeting->seats[member]->contribution : NULL;
}

/* Visits each block that the receiver gets as it is, from a source that has joined. */
typedef void block_visitor(struct coll_request *receiver, int block,
                           const struct coll_request *source, int source_block);
void coll_each_block(const struct meeting *meeting, struct coll_request *receiver, bool even_empty,
                     block_visitor *visit);

/* Note each member as it joins. The check sets a receiver's error if the sizes do not fit. */
void coll_note_size(struct meeting *meeting, void *contribution);
void coll_check_sizes(struct meeting *meeting, struct coll_request *receiver);

/* Checks the sizes and fills the receive buffer, once. */
void coll_deliver(struct meeting *meeting, struct coll_request *collective);
