/* A transfer on its way, as the models see it. */
#pragma once

#include "models/network/network.h"
#include "models/pipe.h"

/* The share of a transfer that its acknowledgements put on the way back. */
#define CROSS_TRAFFIC_SHARE 0.05

/* Millions may be under way, so it holds only what every small message needs. Where its route is
 * worked out for it, that follows it in memory. */
struct passage {
    const struct route *route;
    struct callback arrived;
    const struct prefetch *prefetch;
    struct passage_details *details; /* NULL if it is small, and only its arrival matters */
    sim_time latency;
    double bytes;    /* what it takes of each pipe: with its envelope, over the bandwidth factor */
    sim_time finish; /* the model's own, as is the next */
    int next_pipe;
    enum traffic traffic : 8;
    bool holds_route; /* a reference to it */
    bool is_small;
    bool is_steered; /* it has a choice of ways: see adaptive.h */
};

struct passage_details {
    struct transfer_event report;
    struct callback sent;
    bool is_many_messages;
    bool is_stripe; /* of a transfer that is reported as a whole */
    /* The model's own. */
    int chunks_under_way;
    double bytes_to_start;
    struct engine_mark mark;
};

/* For the events on its way, and for passage_arrive. */
extern const struct prefetch passage_prefetch, arrival_prefetch;

static inline struct route *passage_own_route(const struct passage *passage)
{
    return (struct route *)(passage + 1);
}

static inline struct transfer_event passage_report_of(const struct transfer *transfer)
{
    return (struct transfer_event){transfer->from,    transfer->to, transfer->bytes,
                                   transfer->traffic, engine.now,   0};
}

/* As network_send, between these cards. */
void passage_send(const struct transfer *transfer, const struct route_ends *ends, bool is_stripe);

/* As network_send, over `count` cards at each end. */
void stripes_send(const struct transfer *transfer, int count);

/* Each takes a passage that the NIC has just let go. */
void queue_start(struct passage *passage);
void flow_start(struct passage *passage);

/* `longest_way` is the most pipes that a chunk may choose, or 0. */
void queue_init(const struct settings *settings, int longest_way);
bool flow_init(const struct settings *settings, GError **error);
void flow_run_engine(void);

/* What a delay of this passage is reported as. */
static inline enum cause passage_cause(const struct passage *passage, enum cause plain)
{
    switch (passage->traffic) {
    case TRAFFIC_EXCHANGE:
        return CAUSE_EXCHANGE;
    case TRAFFIC_STORAGE:
        return CAUSE_STORAGE;
    case TRAFFIC_FILE_LOCK:
        return CAUSE_FILE_LOCK;
    case TRAFFIC_METADATA:
        return CAUSE_METADATA;
    case TRAFFIC_COMPUTING:
        return CAUSE_COMPUTE;
    default:
        return plain;
    }
}

/* Resumes the passage's mark, and charges the time since: to latency as given, to bandwidth what
 * the passage would have needed alone, and the rest to contention. */
void passage_account(struct passage *passage, sim_time latency);

void passage_free(struct passage *passage);

/* An event's callback: reports the transfer, runs `arrived` and frees the passage. */
void passage_arrive(void *passage);
