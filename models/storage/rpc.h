/* A request for data: from a client's queue over the network to a server, and back. */
#pragma once

#include "models/storage/client.h"

struct rpc {
    struct stream *stream;
    struct server_request request;
    void (*done)(struct rpc *rpc); /* the request is freed afterwards */
    void *owner;
    struct extent_lock *lock; /* that it is made under, if it is a call's own */
    /* If not NULL, this runs at the server, and must run `serve`. */
    void (*admit)(struct rpc *rpc, struct callback serve);
    struct range in_file; /* for `admit` */
    struct waiter *turn;  /* while it is queued */
    bool urgent;          /* somebody waits for it */
    enum { RPC_SET_OUT, RPC_CANCELLED, RPC_ARRIVED, RPC_ADOPTED } stage;
    GList in_stream;          /* of unwritten data: in the stream's `sent` */
    struct wait_list flushes; /* likewise: those that wait for it */
};

/* A request for `range` of the stream's object. */
struct rpc *rpc_new(struct stream *stream, enum storage_op op, struct range range,
                    void (*done)(struct rpc *rpc), void *owner);

void rpc_submit(struct rpc *rpc);

/* A request that the target has booked in another simulation. */
struct booked_request {
    enum storage_op op;
    int64_t bytes;
    sim_time written_at, confirmed_at;
};

/* In place of rpc_submit, for one of those. It only waits for its reply. */
void rpc_adopt(struct rpc *rpc, struct booked_request booked);

/* Lets one that is queued pass those that nobody waits for. */
void rpc_hurry(struct rpc *rpc);

/* Frees one that has not reached its server. Its `done` does not run. */
void rpc_cancel(struct rpc *rpc);
