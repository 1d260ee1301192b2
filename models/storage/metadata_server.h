/* A metadata server's work on a request: a thread, the locks, and the time. */
#pragma once

#include "event/storage.h"
#include "models/storage/file.h"
#include "models/storage/folder.h"

struct metadata_job {
    struct volume *volume;
    struct metadata_server *server;
    struct place client;
    enum metadata_op op;
    struct entry *entry, *new_entry; /* whose locks it needs; either may be NULL */
    struct storage_file *new_file;   /* that it creates, or NULL */
    int objects;                     /* of the file that it creates or removes */
    int stripe;                      /* of the folder that it lists */
    int64_t entries;                 /* that it reads there */

    sim_time folder_wait; /* a result: how long other requests kept it from its folders */

    /* The rest is private. */
    sim_time arrival, tokens_wanted_at;
    struct callback served;
};

static inline bool metadata_changes_folder(enum metadata_op op)
{
    return op == METADATA_CREATE || op == METADATA_UNLINK || op == METADATA_RENAME;
}

static inline bool metadata_changes_entry(enum metadata_op op)
{
    return metadata_changes_folder(op) || op == METADATA_RESIZE || op == METADATA_CHANGE;
}

static inline enum traffic metadata_traffic(enum metadata_op op)
{
    return op == METADATA_LOCK ? TRAFFIC_FILE_LOCK : TRAFFIC_METADATA;
}

/* The time of the work itself, which is the server's, or on GPFS the client's. */
double metadata_job_seconds(const struct metadata_job *job);

/* Sends it from its client, and runs `served` at the server when that is done with it. */
void metadata_job_send(struct metadata_job *job, struct callback served);
