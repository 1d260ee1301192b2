/* What a node knows of a progressive file's components. It learns of them when it opens the file,
 * and must ask the metadata server once more have been made. */
#pragma once

#include "models/storage/file.h"

/* The node opens the file. If that begins on the metadata server, it gets a lock on that part,
 * unless another is in the way. */
void layout_lock_open(struct storage_file *file, struct place client);

/* Runs `ready`, perhaps at once, when the node knows all the components that have been made. */
void layout_lock_await(struct storage_file *file, struct place client, struct callback ready);
