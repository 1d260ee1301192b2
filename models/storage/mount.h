/* Which file system a path is on. */
#pragma once

#include "models/storage/volume.h"

/* Reads the file systems, and adds no servers. Returns NULL if it fails. */
const struct storage_config *mount_read(const struct platform *platform,
                                        const struct settings *settings, GError **error);

struct filesystem *mount_filesystem_of(int host, const char *path);

/* They are numbered from 0: those that are declared, the disks, and the fallback. NULL past those.
 */
struct filesystem *mount_filesystem_at(int number);

/* A path of the model, from the root. The caller frees it. */
char *mount_absolute(const char *path);

/* The volume that `host` finds `path` on. */
struct volume *mount_resolve(int host, const char *path);

/* The model's path of a folder that a setting names. The caller frees it. */
char *mount_path_of_folder(const char *written);
