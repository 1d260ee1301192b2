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
    void *shared;       /* see sharing.h: when each thread is free */
    GHashTable *stocks; /* by target; see file_objects.c */
};

/* Where the next things go. */
struct placing {
    int next_target, round_shift; /* their sum is where the next file begins */
    int next_metadata_server;     /* where the next folder begins */
};

struct volume {
    struct filesystem *filesystem;
    int host;            /* whose own it is, or -1 */
    struct volume *next; /* of any file system, in order of first use */
    const struct settings *settings;
    const struct fs_type *type;
    struct device *targets; /* and after them those of metadata servers, if files may lie there */
    int target_count, device_count;
    struct placing placing;
    void *shared; /* see sharing.h: the same for all simulations */
    struct metadata_server *metadata_servers;
    int metadata_server_count;
    GHashTable *clients; /* host to struct client */
    GTree *names;        /* path to struct file_name */
    GSList *borrowed;    /* the paths of the files that another simulation has handed over */
    GRand *random;

    GHashTable *entries;          /* path to struct entry; see folder.h */
    GHashTable *metadata_clients; /* host to struct metadata_client */
};

/* Adds the servers of a shared file system to the platform. */
void volume_add_servers(struct filesystem *filesystem, struct platform *platform);

struct volume *volume_of(struct filesystem *filesystem, int host);

struct volume *volumes_first(void);

/* By its place among `targets`. */
struct device *volume_device(struct volume *volume, int number);

/* The device on which that server keeps files' data. */
static inline struct device *volume_mdt(struct volume *volume, const struct metadata_server *server)
{
    return volume_device(volume, volume->target_count + (int)(server - volume->metadata_servers));
}

/* The caller may change it. */
struct placing *volume_placing(struct volume *volume);

/* `seconds` of service at `speed`, with fs.variation. */
sim_time volume_service_time(struct volume *volume, double seconds, double speed);

/* A message between a client and a server, which is free within a host. */
void volume_send(struct place from, struct place to, int64_t bytes, enum traffic traffic,
                 struct callback arrived);
