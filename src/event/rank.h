/* Events in the life of a rank, outside MPI. */
#pragma once

#include "base/simtime.h"
#include "event/channel.h"

/* Computing, as a core of the rank's speed would do it with the memory of the machine that measured
 * it. All but `time` may be 0. */
struct work {
    sim_time time;
    sim_time memory_time; /* the part of that for `traffic` and `pages` */
    int64_t traffic;      /* the bytes read from memory and written to it, if no cache holds them */
    int64_t working_set;  /* what the rank goes through before it comes to them again */
    int64_t pages;        /* that it touches for the first time */
};

/* The rank spends `duration` on its own: it is about to, or has just, if that depends on other
 * ranks. Every such delay is emitted, so that a replay can repeat it exactly. */
struct burst_event {
    int rank;
    enum { BURST_COMPUTE, BURST_SLEEP } kind;
    sim_time start, duration;
    double flops; /* of a computation, which scales to another host; 0 if it does not scale */
    struct work work;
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
