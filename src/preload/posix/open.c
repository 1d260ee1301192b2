/* Making and closing descriptors. */
#include "preload/posix/descriptor.h"
#include "preload/posix/streams.h"
#include "preload/waits/pipes.h"
#include "rank/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

void opening_spend_open(const struct opening *opening, const struct stat *before,
                        const struct visit *visit)
{
    const char *path = opening->paths.modelled;
    if (before && visit->timed)
        posix_io_notice_size(path, before->st_size);
    visit_spend(visit, (struct posix_call){POSIX_OPEN, opening->number,
                                           posix_io_flags_of_open(opening->flags, before != NULL),
                                           .bytes = before ? before->st_size : 0, .path = path});
    if ((opening->flags & O_TMPFILE) == O_TMPFILE)
        visit_spend(visit, (struct posix_call){POSIX_UNLINK, .path = path});
}

/* A file without a name gets one in the model, which it loses at once. */
static void choose_model_path(struct paths *paths, const struct stat *before, bool nameless)
{
    g_free(paths->modelled);
    g_autofree char *name = g_strdup_printf("#%d", rank_current->place.rank);
    g_autofree char *inner = nameless ? g_build_filename(paths->host, name, NULL) : NULL;
    paths->modelled = files_model_path(nameless ? inner : paths->host, before);
}

/* Returns false, with nothing opened, for anything but a regular file on a modelled mount. */
static bool open_modelled(int *fd, int folder_fd, const char *path, int flags, mode_t mode,
                          const struct visit *visit)
{
    __attribute__((cleanup(paths_clear))) struct paths paths = paths_of(folder_fd, path, true);
    if (paths.modelled)
        visit_settle(visit);
    struct stat status;
    int error = errno;
    bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
    const struct stat *before =
        !nameless && REAL(fstatat)(folder_fd, path, &status, 0) == 0 ? &status : NULL;
    errno = error;
    if (!g_str_has_prefix(path, "/dev/"))
        files_spare_outputs(paths.host, before);
    if (!paths.modelled || (before && !S_ISREG(before->st_mode)))
        return false;
    choose_model_path(&paths, before, nameless);
    *fd = descriptor_open(folder_fd, path, &paths, flags, mode);
    if (*fd < 0) {
        files_check_host(errno, paths.modelled);
        visit_spend(visit, (struct posix_call){POSIX_LOOK_UP, .path = paths.modelled});
        return true;
    }
    const struct opening *opening = descriptor_find(*fd)->opening;
    if (!before && !nameless)
        files_note_made(opening->paths.host, descriptor_on_host(*fd));
    opening_spend_open(opening, before, visit);
    return true;
}

int posix_open_at(int folder_fd, const char *path, int flags, mode_t mode, const void *caller)
{
    bool for_data = !(flags & O_PATH) && (flags & O_TMPFILE) != O_DIRECTORY;
    if (called_by_program() && path && for_data && !visit_is_from_child() &&
        !visit_is_from_service(caller)) {
        struct visit visit = visit_begin(caller);
        int fd;
        bool modelled = open_modelled(&fd, folder_fd, path, flags, mode, &visit);
        visit_end(&visit);
        if (modelled)
            return fd;
    }
    return REAL(openat)(folder_fd, path, flags, mode);
}

static mode_t mode_among(va_list arguments, int flags)
{
    return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

INTERPOSE int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = mode_among(arguments, flags);
    va_end(arguments);
    return posix_open_at(AT_FDCWD, path, flags, mode, CALLER);
}
ALSO_NAMED(open, open64);
ALSO_NAMED(open, __open_2);
ALSO_NAMED(open, __open64_2);

INTERPOSE int openat(int folder_fd, const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = mode_among(arguments, flags);
    va_end(arguments);
    return posix_open_at(folder_fd, path, flags, mode, CALLER);
}
ALSO_NAMED(openat, openat64);
ALSO_NAMED(openat, __openat_2);
ALSO_NAMED(openat, __openat64_2);

INTERPOSE int creat(const char *path, mode_t mode)
{
    return posix_open_at(AT_FDCWD, path, O_CREAT | O_WRONLY | O_TRUNC, mode, CALLER);
}
ALSO_NAMED(creat, creat64);

int posix_close_descriptor(int fd, const void *caller)
{
    struct descriptor *descriptor = descriptor_find(fd);
    if (visit_is_from_child())
        return REAL(close)(fd);
    if (!descriptor && streams_take(fd))
        return streams_close(fd);
    struct locked_file *locked = locks_before_close(fd);
    int result;
    if (descriptor) {
        struct visit visit = descriptor_visit(descriptor, caller);
        result = descriptor_close(descriptor, &visit);
        visit_end(&visit);
    } else if (pipes_take(fd)) {
        pipes_before_news();
        result = (int)pipes_after_news(REAL(close)(fd));
    } else {
        result = REAL(close)(fd);
    }
    locks_after_close(locked);
    return result;
}

INTERPOSE int close(int fd)
{
    return posix_close_descriptor(fd, CALLER);
}

static int add_duplicate(const struct descriptor *original, int fd)
{
    if (visit_is_from_child())
        return fd;
    struct visit visit = visit_begin(NULL);
    fd = descriptor_add(original->opening, fd);
    visit_end(&visit);
    return fd;
}

int posix_duplicate(int fd, int command, int lowest)
{
    const struct descriptor *original = descriptor_find(fd);
    if (original && original->opening->pooled)
        return add_duplicate(original, -1);
    int copy = REAL(fcntl)(descriptor_on_host(fd), command, lowest);
    return original && copy >= 0 ? add_duplicate(original, copy) : copy;
}

INTERPOSE int dup(int fd)
{
    return posix_duplicate(fd, F_DUPFD, 0);
}

static int duplicate_onto(int fd, int new_fd, int flags, const void *caller)
{
    if (visit_is_from_child())
        return REAL(dup3)(descriptor_on_host(fd), new_fd, flags);
    if (streams_take(new_fd))
        return streams_replace(fd, new_fd);
    struct descriptor *replaced = descriptor_find(new_fd);
    if (replaced && REAL(fcntl)(descriptor_on_host(fd), F_GETFD) < 0)
        return -1;
    /* The number stays taken while the rank waits for its old file to close. */
    int last_use = replaced && !replaced->opening->pooled ? dup(new_fd) : -1;
    if (last_use >= 0)
        posix_close_descriptor(new_fd, caller);
    int result = REAL(dup3)(descriptor_on_host(fd), new_fd, flags);
    const struct descriptor *original = descriptor_find(fd);
    if (result >= 0 && original && !original->opening->pooled)
        add_duplicate(original, new_fd);
    if (last_use >= 0)
        posix_close_descriptor(last_use, caller);
    return result;
}

INTERPOSE int dup2(int fd, int new_fd)
{
    if (fd == new_fd)
        return REAL(fcntl)(descriptor_on_host(fd), F_GETFD) < 0 ? -1 : fd;
    return duplicate_onto(fd, new_fd, 0, CALLER);
}

INTERPOSE int dup3(int fd, int new_fd, int flags)
{
    return fd == new_fd ? REAL(dup3)(fd, new_fd, flags) : duplicate_onto(fd, new_fd, flags, CALLER);
}
