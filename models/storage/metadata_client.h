/* A node as the client of a volume's metadata servers: its requests in flight, and its kernel's
 * locks on folders. */
#pragma once

#include "models/storage/metadata_server.h"

struct metadata_client {
    GHashTable *connections;  /* by server */
    GHashTable *folder_locks; /* folder to struct slots, while it is held */
    GHashTable *known;        /* entry to what is cached of it; see attributes.c */
    GQueue known_by_age;
};

struct metadata_client *metadata_client_of(struct volume *volume, int host);

/* Runs `locked`, perhaps at once, when no other rank of the node is changing the folder. */
void metadata_client_lock(struct metadata_client *node, struct folder *folder,
                          struct callback locked);
void metadata_client_unlock(struct metadata_client *node, struct folder *folder);

/* Sends a copy of `job` once the node's limits allow, and runs `done` after the reply. The job's
 * `folder_wait` is added to that given here. */
void metadata_client_request(struct metadata_client *node, const struct metadata_job *job,
                             sim_time *folder_wait, struct callback done);
