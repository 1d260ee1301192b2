#include "preload/posix/paths.h"

#include "models/storage/storage.h"
#include "rank/files.h"
#include "rank/rank.h"

#include <fcntl.h>

/* A link does not make a folder timed or untimed: /dev/stdout may well lead to a file. */
struct paths paths_of(int folder_fd, const char *path, bool follow)
{
    bool is_plain = (folder_fd == AT_FDCWD || g_path_is_absolute(path)) && !strstr(path, "..");
    g_autofree char *written = is_plain ? storage_path(rank_working_folder(), path) : NULL;
    if (written && !storage_times_posix(written))
        return (struct paths){g_canonicalize_filename(path, rank_working_folder()), NULL};
    struct paths paths = {.host = files_resolve(folder_fd, path, follow)};
    paths.modelled = files_model_path(paths.host, NULL);
    if (!written && !storage_times_posix(paths.modelled))
        g_clear_pointer(&paths.modelled, g_free);
    return paths;
}

void paths_clear(struct paths *paths)
{
    g_clear_pointer(&paths->host, g_free);
    g_clear_pointer(&paths->modelled, g_free);
}
