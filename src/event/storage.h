/* Events of the storage models. */
#pragma once

#include "base/simtime.h"
#include "event/channel.h"

/* A read or write call has returned to its client. */
struct access_event {
    int rank;
    bool write;
    int64_t offset, bytes;
    sim_time start, end;
    const char *path; /* lives for ever */
};
EVENT_CHANNEL(access);

/* A storage target is booked for `bytes` from `start` to `end`, which may lie in the future. */
struct device_use_event {
    int device;       /* counted from 0 over all file systems */
    const char *name; /* lives for ever */
    bool write;
    int64_t bytes;
    sim_time start, end;
};
EVENT_CHANNEL(device_use);
