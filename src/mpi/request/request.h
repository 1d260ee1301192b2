/* Requests and statuses, for every kind of nonblocking operation. */
#pragma once

#include "mpi/core/handle.h"

struct request;

/* Every member but `describe` and `destroy` may be NULL. */
struct request_type {
    enum call_class class; /* what a wait for it counts as */
    /* As in struct process_wait; the subject is the request. */
    int (*describe)(const void *request, GString *text);
    /* The processor time that its owner spends on it once it is complete, before `finish`. */
    sim_time (*cost)(const struct request *request);
    /* Runs on the owner's fiber when a wait or test finds it complete, and may block. It returns
     * the operation's error code. */
    int (*finish)(struct request *request);
    int (*start)(struct request *request);  /* only a persistent request has it */
    int (*cancel)(struct request *request); /* NULL: it cannot be cancelled */
    /* Runs on the owner's fiber as it lets go, by a wait, a test or MPI_Request_free. A type that
     * has it frees the request's handle itself. */
    int (*release)(struct request *request, MPI_Request handle);
    /* It is complete and its owner has let go of it. This may run in an event. */
    void (*destroy)(struct request *request);
};

/* The first member of each module's own record. */
struct request {
    const struct request_type *type;
    struct process *owner;
    int error_handle; /* whose error handler gets its error */
    site_id site;
    bool complete;
    bool active;    /* false for a persistent request between uses */
    bool released;  /* the owner has let go of it */
    bool finished;  /* `finish` has run, and status.MPI_ERROR is its result */
    bool paid;      /* its owner has spent its `cost` */
    int watched_at; /* 0, or 1 more than its place in its owner's list; see watch.h */
    int *countdown; /* in MPI_Waitall: of those that must complete before the owner wakes */
    sim_time completed_at;
    sim_time peers_ready; /* until when it waited for other ranks to make their calls */
    MPI_Status status;
};

/* An active request of the running rank, with an empty status. */
void request_init(struct request *request, const struct request_type *type, int error_handle);

/* Gives it to the program. */
MPI_Request request_publish(struct request *request);

/* Marks it complete and notifies its owner. It may be destroyed before this returns. */
void request_complete(struct request *request);

/* For a request that was not published: blocks until it is complete, finishes it, fills `status`
 * unless that is MPI_STATUS_IGNORE, and destroys it. Returns its error code. */
int request_wait(struct request *request, MPI_Status *status);

/* Publishes the request if `handle` is not NULL, and otherwise waits for it: the last line of a
 * function that serves a blocking call and its nonblocking twin. */
int request_publish_or_wait(struct request *request, MPI_Request *handle, MPI_Status *status);

/* NULL if the handle is not valid. */
static inline struct request *request_of(MPI_Request handle)
{
    return handle_lookup(HANDLE_REQUEST, handle);
}

/* The `cost` of a complete request, which the caller now undertakes to spend. */
sim_time request_take_cost(struct request *request);

/* Blocks until an active request is complete. */
void request_await(struct request *request);

/* Finishes a complete request, unless that has been done, and copies its status but for the
 * MPI_ERROR field. Returns its error code, which then goes to the request's error handler. */
int request_finish(struct request *request, MPI_Status *status);

/* request_finish, after which a persistent request is inactive and any other is freed. */
int request_retire(MPI_Request *handle, MPI_Status *status);

/* MPI_Start and MPI_Request_free, for a valid handle. */
int request_start(struct request *request);
int request_free(MPI_Request *handle);

/* The status of a null request, and that of a message from MPI_PROC_NULL. */
#define STATUS_EMPTY ((MPI_Status){.MPI_SOURCE = MPI_ANY_SOURCE, .MPI_TAG = MPI_ANY_TAG})
#define STATUS_OF_NOBODY ((MPI_Status){.MPI_SOURCE = MPI_PROC_NULL, .MPI_TAG = MPI_ANY_TAG})

/* Writes a status for the program. A call that gives one status leaves MPI_ERROR alone. */
static inline void status_give(MPI_Status *to, MPI_Status from)
{
    if (to == MPI_STATUS_IGNORE)
        return;
    from.MPI_ERROR = to->MPI_ERROR;
    *to = from;
}

static inline bool status_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}

static inline void status_set_cancelled(MPI_Status *status, bool cancelled)
{
    status->count_hi_and_cancelled = (status->count_hi_and_cancelled & ~1) | cancelled;
}

/* MPICH's layout: 63 bits of byte count, and the cancelled flag. */
static inline int64_t status_bytes(const MPI_Status *status)
{
    return (int64_t)((uint64_t)((unsigned)status->count_hi_and_cancelled >> 1) << 32 |
                     (unsigned)status->count_lo);
}

static inline void status_set_bytes(MPI_Status *status, int64_t bytes)
{
    status->count_lo = (int)bytes;
    status->count_hi_and_cancelled =
        (int)((uint64_t)bytes >> 32 << 1) | (status->count_hi_and_cancelled & 1);
}
