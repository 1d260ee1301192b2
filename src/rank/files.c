#include "rank/files.h"

#include "base/message.h"
#include "base/path.h"
#include "models/storage/storage.h"
#include "overlay/overlay.h"
#include "rank/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static GHashTable *first_names; /* "DEVICE/INODE" to the resolved path that was opened first */
static void (*guard_outputs)(const char *resolved, const struct stat *status);

char *files_resolve(int folder_fd, const char *path, bool follow)
{
    int error = errno;
    char *resolved = path_resolve(folder_fd, path, follow);
    g_autofree char *folder = resolved ? NULL : path_resolve(folder_fd, ".", false);
    errno = error;
    return resolved ? resolved
                    : g_canonicalize_filename(path, folder ? folder : rank_working_folder());
}

static bool still_names(const char *path, const struct stat *file)
{
    struct stat now;
    return lstat(path, &now) == 0 && now.st_dev == file->st_dev && now.st_ino == file->st_ino;
}

static const char *first_name(const char *resolved, const struct stat *status)
{
    if (!first_names)
        first_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *inode = g_strdup_printf("%lx/%lx", status->st_dev, status->st_ino);
    const char *first = g_hash_table_lookup(first_names, inode);
    if (first &&
        (g_str_equal(first, resolved) || (status->st_nlink > 1 && still_names(first, status))))
        return first;
    g_hash_table_replace(first_names, g_steal_pointer(&inode), g_strdup(resolved));
    return resolved;
}

char *files_model_path(const char *resolved, const struct stat *status)
{
    return storage_path_of_resolved(status ? first_name(resolved, status) : resolved);
}

void files_note_made(const char *resolved, int fd)
{
    struct stat status;
    if (syscall(SYS_fstat, fd, &status) == 0) /* which no view stops */
        first_name(resolved, &status);
}

void files_check_host(int error, const char *path)
{
    if (overlay_is_lack_of_room(error))
        message_fatal("the host has no room for %s: %s\n  make room, or keep large writes off the "
                      "host with --set io.data=discard",
                      path, g_strerror(error));
    if (error == EIO || error == ENFILE || error == ESTALE)
        message_fatal("the host fails on %s: %s", path, g_strerror(error));
}

void files_spare_outputs(const char *resolved, const struct stat *status)
{
    if (guard_outputs)
        guard_outputs(resolved, status);
}

void files_on_use(void (*guard)(const char *resolved, const struct stat *status))
{
    guard_outputs = guard;
}
