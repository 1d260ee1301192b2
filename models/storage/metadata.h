/* Requests to metadata servers, each of which serves one at a time. */
#pragma once

#include "event/storage.h"
#include "models/storage/volume.h"

struct metadata_server *metadata_server_of(struct volume *volume, const char *path);

/* Sends a request, and runs `served_there` at the server when its turn is over. */
void metadata_send(struct volume *volume, struct metadata_server *server, struct place client,
                   enum metadata_op op, struct callback served_there);

/* The same with a reply, after which `done` runs at the client. */
void metadata_call(struct volume *volume, struct place client, const char *path,
                   enum metadata_op op, struct callback done);
