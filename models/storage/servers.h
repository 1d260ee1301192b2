/* Where a file system's servers and I/O routers are in the network. */
#pragma once

#include "models/storage/config.h"

/* Reads fs.switches and fs.routers. `zone` describes the file system, and may be NULL. */
bool servers_locate(struct filesystem *filesystem, const struct platform *platform,
                    const char *zone, GError **error);

/* For a file system that has no servers. */
void servers_warn_if_placed(const struct filesystem *filesystem);

/* Makes them hosts of the platform. */
void servers_add(struct filesystem *filesystem, struct platform *platform);

/* Appends whole lines. */
void servers_describe(GString *text, const struct filesystem *filesystem,
                      const struct platform *platform);
