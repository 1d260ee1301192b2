/* A rename from one file system to another, which is timed as `mv` carries it out. */
#pragma once

#include "models/storage/storage.h"

/* As storage_rename. */
void move_start(struct place client, const char *path, const char *new_path, int64_t size,
                struct callback done);
