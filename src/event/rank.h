/* Events in the life of a rank, outside MPI. */
#pragma once

#include "base/simtime.h"
#include "event/channel.h"

/* The rank is about to spend `duration` on its own. Every such delay is emitted, so that a replay
 * can repeat it exactly. */
struct burst_event {
    int rank;
    enum { BURST_COMPUTE, BURST_SLEEP } kind;
    sim_time start, duration;
    double flops; /* of a computation, which scales to another host; 0 if it does not scale */
};
EVENT_CHANNEL(burst);

/* The running call has also stood for turns of a loop that only waits, which took `duration`. */
struct skip_event {
    int rank;
    sim_time duration;
    int64_t polls;      /* in those turns; 0 if they were RMA operations */
    int64_t lone_polls; /* that would take as long with nothing between them */
};
EVENT_CHANNEL(skip);

struct rank_end_event {
    int rank;
    int status; /* its exit status */
    sim_time time;
};
EVENT_CHANNEL(rank_end);
