/* Which file system a path is on. */
#pragma once

#include "models/storage/volume.h"

/* The volume that `host` finds `path` on. */
struct volume *mount_resolve(int host, const char *path);

/* The model's path of a folder that a setting names. The caller frees it. */
char *mount_path_of_folder(const char *written);
