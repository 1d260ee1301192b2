/* What Farside asks of SimGrid. The functions live in a module of their own. */
#pragma once

#include <stdbool.h>

struct simgrid_link {
    const char *name;
    double bandwidth, latency;
    bool shared;
};

/* A link of a flow. Flows that give the same `id` share it. */
struct simgrid_hop {
    int id;
    double bandwidth;
    bool shared;
};

struct simgrid_flow {
    const struct simgrid_hop *hops, *hops_back;
    int hop_count, hop_back_count;
    double latency, latency_factor;
    double bytes;
    void *tag;
};

struct simgrid_sharing {
    double tcp_window; /* 0: none */
    double weight_bytes;
    bool cross_traffic;
};

struct simgrid_api {
    /* Returns NULL, or SimGrid's complaint and the line at which it stopped. */
    const char *(*load)(const char *path, int *line);
    /* Gives the host or router the next index. */
    bool (*add_point)(const char *name);
    int (*link_count)(void);
    struct simgrid_link (*link)(int link);
    /* Returns the number of links, which stay valid until the next call, or -1 for no route. */
    int (*route)(int from, int to, const int **links, double *latency);

    /* Runs `body` inside a SimGrid actor, from where the other two may be called. */
    void (*flows_run)(const struct simgrid_sharing *sharing, void (*body)(void));
    void (*flow_start)(const struct simgrid_flow *flow);
    /* Waits for a flow to end, for ever if `timeout` is negative. Returns its tag, or NULL. */
    void *(*flow_wait)(double timeout, double *waited);
};

#define SIMGRID_ENTRY "farside_simgrid_api"
