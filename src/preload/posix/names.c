/* The calls on a path. */
#include "base/host_file.h"
#include "preload/posix/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct named_call {
    struct visit visit;
    struct paths paths; /* empty unless the program itself calls */
};

static struct named_call begin(int folder_fd, const char *path, const void *caller)
{
    if (!called_by_program() || !path || !*path)
        return (struct named_call){0};
    struct named_call call = {.visit = visit_begin(caller)};
    call.paths = paths_of(folder_fd, path);
    if (call.paths.modelled)
        visit_settle(&call.visit);
    return call;
}

/* A call that failed has only looked its file up. */
static int end(struct named_call *call, enum posix_op op, int result)
{
    if (!call->paths.host)
        return result;
    if (call->paths.modelled)
        visit_spend(&call->visit, (struct posix_call){result == 0 ? op : POSIX_STAT,
                                                      .path = call->paths.modelled});
    paths_clear(&call->paths);
    visit_end(&call->visit);
    return result;
}

static int look_up(int folder_fd, const char *path, struct stat *status, int flags,
                   const void *caller)
{
    if (flags & AT_EMPTY_PATH && !*path && folder_fd != AT_FDCWD)
        return posix_describe(folder_fd, status);
    struct named_call call = begin(folder_fd, path, caller);
    int result = REAL(fstatat)(folder_fd, path, status, flags);
    if (result == 0 && call.paths.modelled)
        status->st_blksize = MODELLED_BLOCK_SIZE;
    return end(&call, POSIX_STAT, result);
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

INTERPOSE int access(const char *path, int mode)
{
    struct named_call call = begin(AT_FDCWD, path, CALLER);
    return end(&call, POSIX_STAT, REAL(access)(path, mode));
}

static int remove_at(int folder_fd, const char *path, int flags, const void *caller)
{
    struct named_call call = begin(folder_fd, path, caller);
    if (call.paths.host)
        host_file_before_unlink(call.paths.host);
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
    struct named_call call = begin(AT_FDCWD, path, CALLER);
    return end(&call, POSIX_MKDIR, REAL(mkdir)(path, mode));
}

INTERPOSE int mkdirat(int folder_fd, const char *path, mode_t mode)
{
    struct named_call call = begin(folder_fd, path, CALLER);
    return end(&call, POSIX_MKDIR, REAL(mkdirat)(folder_fd, path, mode));
}

static int rename_at(int folder_fd, const char *path, int new_folder_fd, const char *new_path,
                     const void *caller)
{
    struct named_call call = begin(folder_fd, path, caller);
    if (!call.paths.host)
        return REAL(renameat)(folder_fd, path, new_folder_fd, new_path);
    struct paths to = paths_of(new_folder_fd, new_path);
    host_file_before_unlink(call.paths.host);
    host_file_before_unlink(to.host);
    int result = REAL(renameat)(folder_fd, path, new_folder_fd, new_path);
    if (result == 0 && call.paths.modelled && to.modelled) {
        struct stat moved;
        bool is_file = REAL(fstatat)(new_folder_fd, new_path, &moved, AT_SYMLINK_NOFOLLOW) == 0 &&
                       S_ISREG(moved.st_mode);
        visit_spend(&call.visit,
                    (struct posix_call){POSIX_RENAME, .bytes = is_file ? moved.st_size : 0,
                                        .path = call.paths.modelled, .new_path = to.modelled});
        g_clear_pointer(&call.paths.modelled, g_free);
    }
    paths_clear(&to);
    return end(&call, POSIX_UNLINK, result);
}

INTERPOSE int rename(const char *path, const char *new_path)
{
    return rename_at(AT_FDCWD, path, AT_FDCWD, new_path, CALLER);
}

INTERPOSE int renameat(int folder_fd, const char *path, int new_folder_fd, const char *new_path)
{
    return rename_at(folder_fd, path, new_folder_fd, new_path, CALLER);
}

INTERPOSE int truncate(const char *path, off_t size)
{
    int fd =
        called_by_program() ? posix_open_at(AT_FDCWD, path, O_WRONLY | O_NONBLOCK, 0, CALLER) : -1;
    if (fd < 0)
        return REAL(truncate)(path, size);
    int result = ftruncate(fd, size);
    posix_close_descriptor(fd, CALLER);
    return result;
}
ALSO_NAMED(truncate, truncate64);
