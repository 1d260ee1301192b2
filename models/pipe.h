/* What transfers pass through and compete for. */
#pragma once

#include "base/simtime.h"

#include <glib.h>
#include <stdbool.h>

struct chunk;

/* A link of the platform, or a memory bus. */
struct pipe {
    sim_time busy_until;
    double time_per_byte; /* in sim_time */
    struct chunk *first_waiting, *last_waiting;
    int link;    /* as in platform_link(), or -1 inside a node */
    bool shared; /* false: every transfer has the whole bandwidth */
};

static inline struct pipe pipe_make(int link, double bandwidth, bool shared)
{
    return (struct pipe){0, (double)TIME_SECOND / bandwidth, NULL, NULL, link, shared};
}

static inline double pipe_bandwidth(const struct pipe *pipe)
{
    return (double)TIME_SECOND / pipe->time_per_byte;
}

/* At least one tick, which keeps empty messages in order. */
static inline sim_time pipe_time(double bytes, double time_per_byte)
{
    double ticks = bytes * time_per_byte;
    return ticks < (double)TIME_LIMIT ? (sim_time)ticks + 1 : TIME_LIMIT;
}

struct route {
    sim_time latency;
    double time_per_byte; /* of a transfer that is alone on it */
    int pipe_count;
    int back_count; /* the pipes of the way back, which follow, if there is cross-traffic */
    struct pipe *pipes[];
};

static inline size_t route_size(int pipes)
{
    return sizeof(struct route) + (size_t)pipes * sizeof(struct pipe *);
}

static inline void route_add(struct route *route, struct pipe *pipe)
{
    route->pipes[route->pipe_count++] = pipe;
    route->time_per_byte = MAX(route->time_per_byte, pipe->time_per_byte);
}
