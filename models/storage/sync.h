/* Waiting until data is on the targets, and committed. */
#pragma once

#include "models/storage/client.h"

/* For all that the node has written of the file. `done` runs as a later event. */
void sync_view(struct file_view *view, struct callback done);
