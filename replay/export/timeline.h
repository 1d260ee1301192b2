/* A run as spans of time, for the formats that draw it. Spans come when they end, in no order. */
#pragma once

#include "event/network.h"
#include "summary/observer.h"

struct span {
    enum track { TRACK_RANK, TRACK_LINK, TRACK_DEVICE, TRACK_COUNT } track;
    int index;        /* among the tracks of its kind */
    const char *name; /* of a rank's call or state; of the link or the storage target */
    site_id site;
    int64_t bytes;
    sim_time start, end;
    bool first; /* on its link or target */
};

struct timeline {
    void (*span)(const struct span *span);
    void (*transfer)(const struct transfer_event *transfer, void *unused);
};

void timeline_start(const struct run_description *run, struct timeline receiver);

/* Ends what is still open. Returns the end of the last span. */
sim_time timeline_finish(void);

const char *timeline_traffic_name(enum traffic traffic);
