/* What a file's objects on the targets add to calls on its name. */
#pragma once

#include "models/storage/file.h"

/* How many objects a call has to deal with. `file` is NULL for one that the model has not met,
 * which is taken to have the first component of its folder's layout. */
int file_objects_count(const struct volume *volume, const struct storage_file *file,
                       const char *path);

/* At `server`: takes a new file's objects from those that the targets have made ahead for it. Runs
 * `taken` at once, unless a target has fallen behind. */
void file_objects_take(struct storage_file *file, struct metadata_server *server,
                       struct callback taken);

/* The client asks the target of each object, and `done` runs when all have answered. */
void file_objects_ask(struct volume *volume, const struct storage_file *file, const char *path,
                      struct place client, struct callback done);
