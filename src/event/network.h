/* Events of the network and node models. */
#pragma once

#include "base/place.h"
#include "base/simtime.h"
#include "event/channel.h"

/* What a transfer is for. It changes no cost, only how the time is reported. */
enum traffic {
    TRAFFIC_P2P,
    TRAFFIC_COLLECTIVE,
    TRAFFIC_RMA,
    TRAFFIC_EXCHANGE,  /* of collective I/O: all its delays count as CAUSE_EXCHANGE */
    TRAFFIC_STORAGE,   /* between a client and a data server: CAUSE_STORAGE */
    TRAFFIC_FILE_LOCK, /* CAUSE_FILE_LOCK */
    TRAFFIC_METADATA,  /* CAUSE_METADATA */
    TRAFFIC_COMPUTING, /* between a core and its memory: CAUSE_COMPUTE, and no transfer_event */
    TRAFFIC_COUNT
};

/* A transfer has arrived whole. */
struct transfer_event {
    struct place from, to;
    int64_t bytes;
    enum traffic traffic;
    sim_time start, end;
};
EVENT_CHANNEL(transfer);

/* A link is booked to carry `bytes` from `start` to `end`, which may lie in the future. */
struct link_use_event {
    int link; /* as in platform_link() */
    int64_t bytes;
    sim_time start, end;
};
EVENT_CHANNEL(link_use);
