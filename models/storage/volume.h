/* A file system as it runs: its targets and metadata servers, and the nodes that use it. A
 * node-local file system has one volume for each node. */
#pragma once

#include "models/network/network.h"
#include "models/slots.h"
#include "models/storage/config.h"
#include "models/storage/device.h"

struct metadata_server {
    struct place place;
    struct slots threads;
    GHashTable *stocks; /* by target; see file_objects.c */
};

struct volume {
    struct filesystem *filesystem;
    const struct settings *settings;
    const struct fs_type *type;
    struct device *targets; /* and after them those of metadata servers, if files may lie there */
    int target_count, device_count;
    int next_target, round_shift; /* their sum is where the next file begins */
    struct metadata_server *metadata_servers;
    int metadata_server_count;
    GHashTable *clients; /* host to struct client */
    GTree *names;        /* path to struct file_name */
    GRand *random;

    GHashTable *entries;          /* path to struct entry; see folder.h */
    GHashTable *metadata_clients; /* host to struct metadata_client */
    int next_metadata_server;     /* where the next folder begins */
};

/* Adds the servers of a shared file system to the platform. */
void volume_add_servers(struct filesystem *filesystem, struct platform *platform);

struct volume *volume_of(struct filesystem *filesystem, int host);

/* The device on which that server keeps files' data. */
static inline struct device *volume_mdt(struct volume *volume, const struct metadata_server *server)
{
    return &volume->targets[volume->target_count + (server - volume->metadata_servers)];
}

/* `seconds` of service at `speed`, with fs.variation. */
sim_time volume_service_time(struct volume *volume, double seconds, double speed);

/* A message between a client and a server, which is free within a host. */
void volume_send(struct place from, struct place to, int64_t bytes, enum traffic traffic,
                 struct callback arrived);
