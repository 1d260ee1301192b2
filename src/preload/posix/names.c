/* The calls on a path. */
#include "base/path.h"
#include "models/storage/storage.h"
#include "overlay/host_file.h"
#include "preload/posix/descriptor.h"
#include "rank/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

struct named_call {
    struct visit visit;
    struct paths paths; /* empty unless the program itself calls */
};

static struct named_call begin(int folder_fd, const char *path, bool follow, const void *caller)
{
    if (!called_by_program() || !path || !*path || visit_is_from_service(caller))
        return (struct named_call){0};
    struct named_call call = {.visit = visit_begin(caller)};
    call.paths = paths_of(folder_fd, path, follow);
    if (call.paths.modelled)
        visit_settle(&call.visit);
    return call;
}

/* A call that failed has only looked its file up. */
static int end(struct named_call *call, enum posix_op op, int result)
{
    if (!call->paths.host)
        return result;
    if (call->paths.modelled && result < 0)
        files_check_host(errno, call->paths.modelled);
    if (call->paths.modelled)
        visit_spend(&call->visit, (struct posix_call){result >= 0 ? op : POSIX_LOOK_UP,
                                                      .path = call->paths.modelled});
    paths_clear(&call->paths);
    visit_end(&call->visit);
    return result;
}

/* The body of a replacement whose cost is `op` on its path. */
#define TIME_ON_PATH(op, folder_fd, path, follow, real_call) \
    struct named_call call = begin(folder_fd, path, follow, CALLER); \
    return end(&call, op, (int)(real_call))

static bool follows(int flags)
{
    return !(flags & AT_SYMLINK_NOFOLLOW);
}

static int look_up(int folder_fd, const char *path, struct stat *status, int flags,
                   const void *caller)
{
    if (flags & AT_EMPTY_PATH && !*path && folder_fd != AT_FDCWD)
        return posix_describe(folder_fd, status);
    struct named_call call = begin(folder_fd, path, follows(flags), caller);
    int result = REAL(fstatat)(folder_fd, path, status, flags);
    if (result == 0 && call.paths.modelled)
        status->st_blksize = MODELLED_BLOCK_SIZE;
    return end(&call, result == 0 && S_ISREG(status->st_mode) ? POSIX_STAT : POSIX_LOOK_UP, result);
}

INTERPOSE int stat(const char *path, struct stat *status)
{
    return look_up(AT_FDCWD, path, status, 0, CALLER);
}
ALSO_NAMED(stat, stat64);

INTERPOSE int lstat(const char *path, struct stat *status)
{
    return look_up(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW, CALLER);
}
ALSO_NAMED(lstat, lstat64);

INTERPOSE int fstatat(int folder_fd, const char *path, struct stat *status, int flags)
{
    return look_up(folder_fd, path, status, flags, CALLER);
}
ALSO_NAMED(fstatat, fstatat64);

/* What programs call that were built before glibc 2.33. */
INTERPOSE int __xstat(int version, const char *path, struct stat *status)
{
    (void)version;
    return look_up(AT_FDCWD, path, status, 0, CALLER);
}
ALSO_NAMED(__xstat, __xstat64);

INTERPOSE int __lxstat(int version, const char *path, struct stat *status)
{
    (void)version;
    return look_up(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW, CALLER);
}
ALSO_NAMED(__lxstat, __lxstat64);

INTERPOSE int __fxstatat(int version, int folder_fd, const char *path, struct stat *status,
                         int flags)
{
    (void)version;
    return look_up(folder_fd, path, status, flags, CALLER);
}
ALSO_NAMED(__fxstatat, __fxstatat64);

INTERPOSE int statx(int folder_fd, const char *restrict path, int flags, unsigned mask,
                    struct statx *restrict status)
{
    struct named_call call = begin(folder_fd, path, follows(flags), CALLER);
    int result = REAL(statx)(descriptor_on_host(folder_fd), path, flags, mask, status);
    /* These are what a striped file's targets hold. */
    unsigned of_data = STATX_SIZE | STATX_BLOCKS | STATX_ATIME | STATX_MTIME | STATX_CTIME;
    bool needs_size = result == 0 && S_ISREG(status->stx_mode) && mask & of_data;
    return end(&call, needs_size ? POSIX_STAT : POSIX_LOOK_UP, result);
}

INTERPOSE int access(const char *path, int mode)
{
    TIME_ON_PATH(POSIX_LOOK_UP, AT_FDCWD, path, true, REAL(access)(path, mode));
}

INTERPOSE int faccessat(int folder_fd, const char *path, int mode, int flags)
{
    TIME_ON_PATH(POSIX_LOOK_UP, folder_fd, path, follows(flags),
                 REAL(faccessat)(folder_fd, path, mode, flags));
}

INTERPOSE ssize_t readlink(const char *restrict path, char *restrict text, size_t size)
{
    TIME_ON_PATH(POSIX_LOOK_UP, AT_FDCWD, path, false, REAL(readlink)(path, text, size));
}

INTERPOSE ssize_t readlinkat(int folder_fd, const char *restrict path, char *restrict text,
                             size_t size)
{
    TIME_ON_PATH(POSIX_LOOK_UP, folder_fd, path, false,
                 REAL(readlinkat)(folder_fd, path, text, size));
}

INTERPOSE int chmod(const char *path, mode_t mode)
{
    TIME_ON_PATH(POSIX_CHANGE, AT_FDCWD, path, true, REAL(chmod)(path, mode));
}

INTERPOSE int fchmodat(int folder_fd, const char *path, mode_t mode, int flags)
{
    TIME_ON_PATH(POSIX_CHANGE, folder_fd, path, follows(flags),
                 REAL(fchmodat)(folder_fd, path, mode, flags));
}

INTERPOSE int chown(const char *path, uid_t user, gid_t group)
{
    TIME_ON_PATH(POSIX_CHANGE, AT_FDCWD, path, true, REAL(chown)(path, user, group));
}

INTERPOSE int utime(const char *path, const struct utimbuf *times)
{
    TIME_ON_PATH(POSIX_CHANGE, AT_FDCWD, path, true, REAL(utime)(path, times));
}

INTERPOSE int utimes(const char *path, const struct timeval times[2])
{
    TIME_ON_PATH(POSIX_CHANGE, AT_FDCWD, path, true, REAL(utimes)(path, times));
}

INTERPOSE int utimensat(int folder_fd, const char *path, const struct timespec times[2], int flags)
{
    TIME_ON_PATH(POSIX_CHANGE, folder_fd, path, follows(flags),
                 REAL(utimensat)(folder_fd, path, times, flags));
}

static int remove_at(int folder_fd, const char *path, int flags, const void *caller)
{
    struct named_call call = begin(folder_fd, path, false, caller);
    if (call.paths.host) {
        host_file_before_unlink(call.paths.host);
        discard_before_removal(call.paths.host);
    }
    return end(&call, POSIX_UNLINK, REAL(unlinkat)(folder_fd, path, flags));
}

INTERPOSE int unlink(const char *path)
{
    return remove_at(AT_FDCWD, path, 0, CALLER);
}

INTERPOSE int unlinkat(int folder_fd, const char *path, int flags)
{
    return remove_at(folder_fd, path, flags, CALLER);
}

INTERPOSE int rmdir(const char *path)
{
    return remove_at(AT_FDCWD, path, AT_REMOVEDIR, CALLER);
}

INTERPOSE int remove(const char *path)
{
    int result = remove_at(AT_FDCWD, path, 0, CALLER);
    return result != 0 && errno == EISDIR ? remove_at(AT_FDCWD, path, AT_REMOVEDIR, CALLER)
                                          : result;
}

INTERPOSE int mkdir(const char *path, mode_t mode)
{
    TIME_ON_PATH(POSIX_MKDIR, AT_FDCWD, path, false, REAL(mkdir)(path, mode));
}

INTERPOSE int mkdirat(int folder_fd, const char *path, mode_t mode)
{
    TIME_ON_PATH(POSIX_MKDIR, folder_fd, path, false, REAL(mkdirat)(folder_fd, path, mode));
}

/* Sets errno if so. As in the kernel, a missing folder comes first, and a missing file later. */
static bool crosses_mounts(const struct named_call *call, int folder_fd, const char *path,
                           int new_folder_fd, const char *new_path)
{
    if (!call->paths.host || !path || !*path || !new_path || !*new_path)
        return false;
    g_autofree char *from = path_resolve(folder_fd, path, false);
    g_autofree char *to = from ? path_resolve(new_folder_fd, new_path, false) : NULL;
    if (!to)
        return false;
    g_autofree char *one = files_model_path(from, NULL), *other = files_model_path(to, NULL);
    bool crosses = storage_differs(rank_current->place, one, other);
    errno = crosses ? EXDEV : errno;
    return crosses;
}

/* A link is one more name in a folder, and costs what a new folder does. */
static int link_at(int folder_fd, const char *path, int new_folder_fd, const char *new_path,
                   int flags, const void *caller)
{
    struct named_call call = begin(new_folder_fd, new_path, false, caller);
    /* What is followed may be a file without a name, behind a link in /proc. */
    bool crosses = !(flags & AT_SYMLINK_FOLLOW) &&
                   crosses_mounts(&call, folder_fd, path, new_folder_fd, new_path);
    return end(&call, POSIX_MKDIR,
               crosses ? -1 : REAL(linkat)(folder_fd, path, new_folder_fd, new_path, flags));
}

INTERPOSE int link(const char *path, const char *new_path)
{
    return link_at(AT_FDCWD, path, AT_FDCWD, new_path, 0, CALLER);
}

INTERPOSE int linkat(int folder_fd, const char *path, int new_folder_fd, const char *new_path,
                     int flags)
{
    return link_at(folder_fd, path, new_folder_fd, new_path, flags, CALLER);
}

INTERPOSE int symlink(const char *text, const char *path)
{
    TIME_ON_PATH(POSIX_MKDIR, AT_FDCWD, path, false, REAL(symlink)(text, path));
}

INTERPOSE int symlinkat(const char *text, int folder_fd, const char *path)
{
    TIME_ON_PATH(POSIX_MKDIR, folder_fd, path, false, REAL(symlinkat)(text, folder_fd, path));
}

/* A replay may have the two names on different file systems, and then copies so much. */
static int64_t size_of_file(const char *host)
{
    struct stat status;
    return REAL(lstat)(host, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

/* After an exchange both files are still there, and the model learns their sizes when they are next
 * opened. */
static int rename_at(int folder_fd, const char *path, int new_folder_fd, const char *new_path,
                     unsigned flags, const void *caller)
{
    struct named_call call = begin(folder_fd, path, false, caller);
    if (!call.paths.host || !new_path)
        return end(&call, POSIX_LOOK_UP,
                   REAL(renameat2)(folder_fd, path, new_folder_fd, new_path, flags));
    if (crosses_mounts(&call, folder_fd, path, new_folder_fd, new_path))
        return end(&call, POSIX_LOOK_UP, -1);
    struct paths to = paths_of(new_folder_fd, new_path, false);
    files_spare_outputs(to.host, NULL);
    host_file_before_unlink(call.paths.host);
    host_file_before_unlink(to.host);
    if (flags == 0)
        discard_before_removal(to.host);
    int result = REAL(renameat2)(folder_fd, path, new_folder_fd, new_path, flags);
    if (result == 0 && call.paths.modelled && to.modelled && !(flags & RENAME_EXCHANGE)) {
        visit_spend(&call.visit,
                    (struct posix_call){POSIX_RENAME, .bytes = size_of_file(to.host),
                                        .path = call.paths.modelled, .new_path = to.modelled});
        g_clear_pointer(&call.paths.modelled, g_free);
    }
    paths_clear(&to);
    return end(&call, flags & RENAME_EXCHANGE ? POSIX_MKDIR : POSIX_UNLINK, result);
}

INTERPOSE int rename(const char *path, const char *new_path)
{
    return rename_at(AT_FDCWD, path, AT_FDCWD, new_path, 0, CALLER);
}

INTERPOSE int renameat(int folder_fd, const char *path, int new_folder_fd, const char *new_path)
{
    return rename_at(folder_fd, path, new_folder_fd, new_path, 0, CALLER);
}

INTERPOSE int renameat2(int folder_fd, const char *path, int new_folder_fd, const char *new_path,
                        unsigned flags)
{
    return rename_at(folder_fd, path, new_folder_fd, new_path, flags, CALLER);
}

INTERPOSE int truncate(const char *path, off_t size)
{
    int flags = O_WRONLY | O_NONBLOCK | (size == 0 ? O_TRUNC : 0);
    int fd = called_by_program() ? posix_open_at(AT_FDCWD, path, flags, 0, CALLER) : -1;
    if (fd < 0)
        return REAL(truncate)(path, size);
    int result = size == 0 && descriptor_find(fd) ? 0 : ftruncate(fd, size);
    posix_close_descriptor(fd, CALLER);
    return result;
}
ALSO_NAMED(truncate, truncate64);
