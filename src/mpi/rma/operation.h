/* An operation, or a lock or unlock message, from its start until its origin has the reply. It
 * runs as events: protocol.c starts it, route.c carries it, and target.c serves it.
 */
#pragma once

#include "event/rma.h"
#include "mpi/datatype/op.h"
#include "mpi/request/request.h"
#include "mpi/rma/window.h"

enum {
    ALL_TARGETS = -1,
    SMALL_BYTES = 16,   /* data that fits in the operation itself */
    POOLED_BYTES = 256, /* data that is always copied aside, as it costs little */
};

enum route_id {
    ROUTE_NIC,
    ROUTE_MAPPED,  /* the origin reaches into the target's memory, and needs no reply */
    ROUTE_IN_NODE, /* messages through the node's memory */
};

enum protocol_id { PROTOCOL_INLINE, PROTOCOL_EAGER, PROTOCOL_HANDSHAKE, PROTOCOL_RENDEZVOUS };

/* The lock that it asks for, or was started under, until that is granted. */
enum lock_need {
    NEEDS_NO_LOCK,
    NEEDS_SHARED_LOCK,
    NEEDS_EXCLUSIVE_LOCK,
    NEEDS_LOCK_OF_ALL, /* a shared one, for an eager MPI_Win_lock_all, which keeps no peers */
};

/* Its place among its origin's accumulates. */
enum turn {
    TURN_ANY, /* it keeps none */
    TURN_NEXT,
    TURN_BEHIND, /* an earlier one has not been taken in */
    TURN_HELD,   /* it has arrived, and waits for that one */
};

enum completion { COMPLETION_NONE, COMPLETION_LOCAL, COMPLETION_REMOTE };

/* Four cache lines, in the order in which it needs them on its way. */
struct rma_operation {
    struct rma_window *origin, *target;
    struct rma_operation *follower; /* the next accumulate in order */
    int64_t bytes_out, bytes_back;
    sim_time read_ends; /* of device memory that is read while it is sent */
    sim_time served;
    site_id site;
    enum rma_kind kind : 8;
    enum route_id route : 2;
    enum protocol_id protocol : 4;
    enum completion awaited : 2;
    enum lock_need needs_lock : 2;
    enum turn turn : 2;
    bool software : 1; /* the target's processor serves it */
    bool emulated : 1; /* in the transport, with no handler of the library's */
    bool guarded : 1;  /* its origin waits for, and holds, the lock of rma.atomic_lock */
    bool origin_device : 1;
    bool carrier : 1; /* the cache's own transfer, which has no data */
    bool sent : 1, applied : 1, dropped : 1;

    struct rma_operation *newer, *older;
    struct rma_request *request;
    struct checked_operation *check;
    sim_time started;
    void *operand, *fetched; /* packed; NULL while they are read in place */
    MPI_Op op;
    int parts; /* carriers that it waits for */

    union {
        _Alignas(16) char small[2 * SMALL_BYTES];
        struct { /* of a carrier */
            struct rider *riders;
            struct page *page; /* whose `lines` it fetches, unless that has forgotten them */
            uint64_t lines;
        };
    };
    struct buffer remote, source, result; /* one without a type is unused */
};

/* A stage of an operation's life, which may run as an event. */
typedef void operation_step(void *operation);

struct rma_request {
    struct request request;
    int target; /* a rank index */
    struct checked_operation *check;
};

static inline bool operation_is_atomic(const struct rma_operation *operation)
{
    return operation->kind >= RMA_ACCUMULATE && operation->kind <= RMA_COMPARE_AND_SWAP;
}

static inline int64_t operation_bytes(const struct rma_operation *operation)
{
    return MAX(operation->bytes_out, operation->bytes_back);
}

/* Counts as under way from now on, but does nothing until operation_send. */
struct rma_operation *operation_new(enum rma_kind kind, struct rma_window *origin, int target);

/* Chooses its route and protocol, spends the origin's time and sends it. Blocks. It may be gone
 * afterwards. */
void operation_send(struct rma_operation *operation);

/* The same in two steps, for an operation that has no data. Planning returns the origin's time. */
sim_time operation_plan(struct rma_operation *operation);
void operation_start(struct rma_operation *operation);

/* Its source may be reused from now on, in simulated time. */
void operation_sent(void *operation);

/* Delivers what it fetched, tells whoever waits, and frees it. */
void operation_finish(void *operation);

/* Block until the window has no more than `most` under way, or until those to a target, or to
 * ALL_TARGETS, are complete. */
void operations_drain(struct rma_window *window, int most);
void operations_complete(struct rma_window *window, int target, enum completion completion);

/* As in struct process_wait, for a window whose rank waits for its operations. */
int operations_describe(const void *window, GString *text);

/* operation_send, and then blocks until this one is finished. */
void operation_perform(struct rma_operation *operation);

/* It has reached its target. */
void target_receive(void *operation);

/* Its lock has been granted. */
void target_admit(struct rma_operation *operation);

/* Runs `next` on the operation once the target attends to it. */
void target_attend(struct rma_operation *operation, void (*next)(struct rma_operation *));

/* Reports a wait that began at `since` and ends at `until`. */
void target_report_wait(const struct rma_operation *operation, enum rma_wait reason, sim_time since,
                        sim_time until);

/* The three moments at which data moves. Keeping copies the source, unless it has been used. */
void payload_keep(struct rma_operation *operation);
void payload_apply(struct rma_operation *operation);
void payload_deliver(struct rma_operation *operation);

/* How many contiguous runs one of its buffers has, and the time to pack `bytes` of them. */
int64_t payload_runs(const struct buffer *buffer);
sim_time payload_packing_time(const struct buffer *buffer, int64_t bytes);
