/* A node as the client of a volume. Its ranks share its caches, locks and requests in flight. */
#pragma once

#include "models/storage/server.h"

enum { ALL_OBJECTS = -1 };

/* A limit on unwritten data; see writeback.c. */
struct dirty_budget {
    int64_t limit;
    int64_t used;             /* by writes that have been let in */
    int64_t sealed;           /* the part of that which is in requests that have been handed on */
    struct wait_list waiting; /* each for an amount of bytes */
    GQueue filling;           /* of struct stream with data that is in no request, oldest first */
};

/* Requests beyond fs.rpcs_in_flight wait. Those that somebody waits for go first. */
struct lane {
    int in_flight;
    struct wait_list urgent, queued;
};

/* A node's connection to one target. */
struct channel {
    struct client *client;
    struct device *device;
    /* A request that waits at the server for locks must not hold up the flush that frees them. */
    struct lane plain, lockless;
    struct dirty_budget dirty;
};

struct client {
    struct volume *volume;
    struct client *next; /* of any volume, in order of first use */
    struct place place;
    sim_time copy_free_at;
    struct channel **channels; /* for each target, made at first use */
    struct dirty_budget dirty;
    struct page_cache cache;
    GQueue locks; /* the last used first; see extent_lock.c */
};

/* What a node has of one object of a file. */
struct stream {
    struct file_view *view;
    int object;
    struct channel *channel;
    /* Unwritten data; see writeback.c. */
    struct range_map unsent;
    int64_t unsent_bytes;
    GList in_channel, in_client; /* while there is some */
    GQueue sent;                 /* of struct rpc, until their replies */

    uint64_t writes, writes_committed;
    int64_t known_size; /* of the object, as far as the node can tell */
    struct range_map cached;
    struct lock_owner *locks;
};

/* What a node has of one file. */
struct file_view {
    struct storage_file *file;
    struct file_view *next;
    struct client *client;
    struct stream **streams; /* for each object, made at first use */
    GHashTable *readers;     /* rank to its place in a sequential read; see cache.c */
    uint64_t writes_seen;    /* the file's writes_started, if no other node has written */
    sim_time copy_free_at;
    bool exact_locks;  /* it has asked for locks ahead, so that none grows */
    int group_members; /* its ranks that hold the file's group lock */
    struct file_buffer *buffer;
};

struct client *clients_first(void);

/* All that a node has, of any volume. */
const GSList *views_of_host(int host);

struct file_view *view_of(struct storage_file *file, struct place client);
struct stream *stream_of(struct file_view *view, int object);

/* Where the file's `range` lies in the stream's object. */
static inline struct range stream_range(const struct stream *stream, struct range range)
{
    return layout_range_in(&stream->view->file->layout, stream->object, range);
}

static inline struct file_object *stream_object(const struct stream *stream)
{
    return &stream->view->file->objects[stream->object];
}

/* The time at which a call that starts now has copied `bytes`, past the file's cache if `direct`.
 */
sim_time client_copy_end(struct file_view *view, enum storage_op op, bool direct, int64_t bytes);
