/* Events of the storage models. Their strings live for ever. */
#pragma once

#include "base/range.h"
#include "base/simtime.h"
#include "event/channel.h"
#include "event/layout.h"

/* A read or write call has returned to its client. */
struct access_event {
    int rank;
    bool write;
    int64_t offset, bytes;
    sim_time start, end;
    const char *path;
};
EVENT_CHANNEL(access);

/* A storage target is booked for `bytes` from `start` to `end`, which may lie in the future. */
struct device_use_event {
    int device; /* counted from 0 over all file systems, as in storage_device() */
    const char *name;
    bool write;
    int64_t bytes;
    sim_time start, end;
    sim_time arrival; /* it queues from then until `start` */
    int seeks;        /* how many of its runs do not continue the run before */
};
EVENT_CHANNEL(device_use);

/* A file has been laid out. */
struct file_layout_event {
    const char *path;
    const char *mount, *type;
    int64_t stripe_size; /* 0 if it is not striped */
    int stripe_count;
    const struct layout_component *components; /* NULL unless it is progressive */
    const char *text;                          /* as options of lfs setstripe */
    enum layout_source source;
};
EVENT_CHANNEL(file_layout);

/* A node has given up an extent lock or token because another node wanted part of it. */
struct lock_revoke_event {
    const char *path;
    int device;          /* whose server manages the lock */
    int holder, rival;   /* hosts */
    struct range wanted; /* in the file */
    int64_t flushed;     /* what the holder had to write out first */
    sim_time start, end;
};
EVENT_CHANNEL(lock_revoke);

enum metadata_op {
    METADATA_CREATE,
    METADATA_OPEN,
    METADATA_CLOSE,
    METADATA_STAT,
    METADATA_RESIZE,
    METADATA_UNLINK,
    METADATA_RENAME,
    METADATA_LOCK,    /* an fcntl lock or unlock */
    METADATA_ASK,     /* about a POSIX lock: a request that no cache can answer */
    METADATA_LOOK_UP, /* a stat without the size */
    METADATA_CHANGE,  /* of other attributes than the size */
    METADATA_LIST,
};

/* A thread of a metadata server works from `start` to `end`, which may lie in the future. */
struct metadata_use_event {
    const char *mount;
    int host;        /* of the server */
    int64_t threads; /* that it has */
    int rank;
    enum metadata_op op;
    sim_time arrival, start, end;
};
EVENT_CHANNEL(metadata_use);

/* A call has waited longer for a folder's locks or token than its own work took. */
struct folder_wait_event {
    const char *mount, *folder;
    sim_time waited;
};
EVENT_CHANNEL(folder_wait);

/* What a burst buffer's target holds and has yet to drain has changed. */
struct buffer_level_event {
    int device;
    int64_t bytes, capacity;
    bool full; /* writes are waiting for room */
    sim_time time;
};
EVENT_CHANNEL(buffer_level);
