/* Calls on names, from the client's side. */
#pragma once

#include "event/storage.h"
#include "models/storage/file.h"

struct metadata_call {
    enum metadata_op op;
    const char *path, *new_path;
    struct storage_file *file; /* NULL for a folder, or a file that the model has not met */
    struct range entries;      /* that a listing reads */
};

/* Runs `done` when the system call would return. */
void metadata_call(struct volume *volume, struct place client, struct metadata_call call,
                   struct callback done);

/* For a change that was made outside the model: no node knows the attributes any more. */
void metadata_note_change(struct volume *volume, const char *path);

struct metadata_server *metadata_server_of(struct volume *volume, const char *path);

/* Sends a request for a record lock on `path`, and runs `served_there` at `server`. It may have to
 * wait there for long, so it does not count among the node's requests in flight. */
void metadata_send_lock(struct volume *volume, struct metadata_server *server, struct place client,
                        const char *path, struct callback served_there);
