/* The settings that stripe folders over metadata servers. */
#pragma once

#include "models/storage/config.h"

/* Checks fs.folder_stripe_count, and reads fs.folder_stripes. */
bool folder_stripes_read(struct filesystem *filesystem, GError **error);

/* For the folder at `path`: 1 or more. */
int folder_stripes_of(const struct filesystem *filesystem, const char *path);
