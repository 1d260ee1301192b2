/* Follows a replay's messages and requests from their start to their completion. */
#pragma once

#include "replay/export/inspect.h"

struct tracked {
    enum { TRACKED_SEND, TRACKED_RECEIVE, TRACKED_OTHER } kind;
    enum call_id call;
    bool blocking;     /* it is all that its call does */
    bool cancelled;    /* a receive, at its completion */
    uint64_t number;   /* unique in the run */
    struct comm *comm; /* of a message; it is held */
    int peer, tag;     /* as given, or at the completion of a receive as matched */
    int64_t bytes;
    uint64_t details[5]; /* the exporter's own */
    struct tracked *next;
};

struct tracker {
    void (*started)(int rank, struct tracked *operation);
    /* `posted` is a receive as it started. */
    void (*completed)(int rank, const struct tracked *operation, const struct tracked *posted);
};

/* Messages to and from MPI_PROC_NULL are not followed. */
void tracker_start(int ranks, struct tracker receiver);

/* The exporter calls these from its own observers, so that it sets the order of its events. */
void tracker_begin_call(int rank, const struct call *call);
void tracker_end_call(int rank, const struct call *call, int result);

/* Before tracker_end_call: follows the request that the call has made, until it completes. */
struct tracked *tracker_follow(int rank, const struct call *call);
