/* The events that bracket each MPI call. */
#pragma once

#include "base/simtime.h"
#include "calls/call.h"
#include "event/channel.h"
#include "event/site.h"

/* Both events are emitted on the rank's own fiber, with its memory in place. Calls that a callback
 * of the program makes from inside another call emit none. */
struct call_begin_event {
    int rank;
    const struct call *call;
    sim_time time;
};
EVENT_CHANNEL(call_begin);

struct call_end_event {
    int rank;
    const struct call *call;
    int result;            /* the MPI error code */
    enum call_class class; /* for a REQUEST call, that of the last request it waited for */
    sim_time start, end;
    sim_time waiting; /* the part in which other ranks had yet to reach their matching calls */
};
EVENT_CHANNEL(call_end);

/* A callback of the program begins or ends a call inside another. */
struct inner_call_event {
    int rank;
    const struct call *call;
    bool ended;
    int result;
};
EVENT_CHANNEL(inner_call);
