/* Events of one-sided communication. Ranks are indexes, counted over all jobs. */
#pragma once

#include "base/simtime.h"
#include "event/channel.h"
#include "event/site.h"

enum rma_kind {
    RMA_PUT,
    RMA_GET,
    RMA_ACCUMULATE,
    RMA_GET_ACCUMULATE,
    RMA_FETCH_AND_OP,
    RMA_COMPARE_AND_SWAP,
    RMA_LOCK, /* from here on, messages that synchronise; no rma_operation_event has them */
    RMA_UNLOCK,
};

/* A window has been created. Windows are numbered from 0, in this order. */
struct rma_window_event {
    int window;
    int ranks;
    site_id site;
    sim_time time;
};
EVENT_CHANNEL(rma_window);

/* An operation has completed, and its origin has had the reply. */
struct rma_operation_event {
    enum rma_kind kind;
    int origin, target, window;
    site_id site;
    int64_t bytes;
    bool software;   /* it needed the target's processor */
    sim_time start;  /* the origin had spent its own time on it */
    sim_time served; /* it took effect at the target */
    sim_time end;
};
EVENT_CHANNEL(rma_operation);

/* An operation or a lock request has waited at its target. */
struct rma_wait_event {
    enum rma_wait {
        RMA_WAIT_LOCK,
        RMA_WAIT_PROGRESS, /* for the target to enter MPI */
        RMA_WAIT_QUEUE,    /* behind other atomics, or other work of the target's handler */
        RMA_WAIT_COUNT
    } reason;
    int origin, target, window;
    site_id site;
    sim_time start, end; /* the end of a wait in a queue may lie in the future */
};
EVENT_CHANNEL(rma_wait);

/* One of the four flushes has returned. */
struct rma_flush_event {
    int rank, window;
    int target; /* -1 for all */
    bool local;
    site_id site;
    int64_t operations; /* started on this window since its last flush or the end of an epoch */
    sim_time start, end;
};
EVENT_CHANNEL(rma_flush);

/* A rank's window memory or registered memory has grown or shrunk. */
struct rma_memory_event {
    enum rma_memory { RMA_MEMORY_WINDOW, RMA_MEMORY_REGISTERED, RMA_MEMORY_COUNT } kind;
    int rank;
    int64_t change;
};
EVENT_CHANNEL(rma_memory);

/* A use of the cache for remote data, or of the registration cache. */
struct rma_cache_event {
    enum rma_cache_use {
        RMA_CACHE_HIT,
        RMA_CACHE_MISS,
        RMA_CACHE_READ_AHEAD,
        RMA_CACHE_PUT,
        RMA_CACHE_WRITE_BACK,
        RMA_REGISTRATION_HIT,
        RMA_REGISTRATION_MISS,
        RMA_CACHE_USE_COUNT
    } use;
    int rank;
};
EVENT_CHANNEL(rma_cache);

/* The running call's displacement is this address of the target: the window is dynamic. */
struct rma_address_event {
    int origin, target;
    int64_t address;
};
EVENT_CHANNEL(rma_address);
