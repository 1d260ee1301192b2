/* A transfer on its way, as the models see it. */
#pragma once

#include "models/network/network.h"
#include "models/pipe.h"

/* The share of a transfer that its acknowledgements put on the way back. */
#define CROSS_TRAFFIC_SHARE 0.05

struct passage {
    struct transfer transfer;
    struct route *route;
    sim_time start;
    sim_time latency;
    double bytes; /* what it takes of each pipe: with its envelope, over the bandwidth factor */
    /* The model's own. */
    int next_pipe;
    int chunks_under_way;
    double bytes_to_start;
    sim_time finish;
    struct engine_mark mark;
};

/* Each takes a passage that the NIC has just let go. */
void queue_start(struct passage *passage);
void flow_start(struct passage *passage);

void queue_init(const struct settings *settings);
bool flow_init(const struct settings *settings, GError **error);
void flow_run_engine(void);

/* What a delay of this passage is reported as. */
static inline enum cause passage_cause(const struct passage *passage, enum cause plain)
{
    switch (passage->transfer.traffic) {
    case TRAFFIC_EXCHANGE:
        return CAUSE_EXCHANGE;
    case TRAFFIC_STORAGE:
        return CAUSE_STORAGE;
    case TRAFFIC_FILE_LOCK:
        return CAUSE_FILE_LOCK;
    case TRAFFIC_METADATA:
        return CAUSE_METADATA;
    default:
        return plain;
    }
}

/* Resumes the passage's mark, and charges the time since: to latency as given, to bandwidth what
 * the passage would have needed alone, and the rest to contention. */
void passage_account(struct passage *passage, sim_time latency);

/* An event's callback: reports the transfer, runs `arrived` and frees the passage. */
void passage_arrive(void *passage);
