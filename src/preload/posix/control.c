/* The calls on a descriptor that move no data. */
#include "base/host_file.h"
#include "preload/posix/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Spends the time of a call that has succeeded on the host. */
static int spend(int fd, int result, struct posix_call call, const void *caller)
{
    const struct descriptor *descriptor = descriptor_find(fd);
    if (!descriptor || result != 0)
        return result;
    struct visit visit = descriptor_visit(descriptor, caller);
    if (call.op == POSIX_STAT)
        call.path = descriptor->opening->paths.modelled;
    else
        call.file = descriptor->opening->number;
    visit_spend(&visit, call);
    visit_end(&visit);
    return 0;
}

INTERPOSE off_t lseek(int fd, off_t offset, int whence)
{
    return REAL(lseek)(descriptor_on_host(fd), offset, whence);
}
ALSO_NAMED(lseek, lseek64);

int posix_describe(int fd, struct stat *status)
{
    int result = REAL(fstat)(descriptor_on_host(fd), status);
    if (result == 0 && descriptor_find(fd))
        status->st_blksize = MODELLED_BLOCK_SIZE;
    return result;
}

/* The client knows an open file's attributes, so this takes no time. */
INTERPOSE int fstat(int fd, struct stat *status)
{
    return posix_describe(fd, status);
}
ALSO_NAMED(fstat, fstat64);

/* The modelled file is synced, and the host's is left to the host. */
INTERPOSE int fsync(int fd)
{
    if (!descriptor_find(fd))
        return REAL(fsync)(descriptor_on_host(fd));
    return spend(fd, 0, (struct posix_call){.op = POSIX_SYNC}, CALLER);
}
ALSO_NAMED(fsync, fdatasync);

INTERPOSE int ftruncate(int fd, off_t size)
{
    return spend(fd, REAL(ftruncate)(descriptor_on_host(fd), size),
                 (struct posix_call){POSIX_TRUNCATE, .bytes = size}, CALLER);
}
ALSO_NAMED(ftruncate, ftruncate64);

INTERPOSE int posix_fallocate(int fd, off_t offset, off_t length)
{
    int host = descriptor_on_host(fd), error = REAL(posix_fallocate)(host, offset, length);
    struct stat status;
    if (error == 0 && REAL(fstat)(host, &status) == 0)
        spend(fd, 0, (struct posix_call){POSIX_TRUNCATE, .bytes = status.st_size}, CALLER);
    return error;
}
ALSO_NAMED(posix_fallocate, posix_fallocate64);

INTERPOSE int posix_fadvise(int fd, off_t offset, off_t length, int advice)
{
    return REAL(posix_fadvise)(descriptor_on_host(fd), offset, length, advice);
}
ALSO_NAMED(posix_fadvise, posix_fadvise64);

INTERPOSE int fchmod(int fd, mode_t mode)
{
    return spend(fd, REAL(fchmod)(descriptor_on_host(fd), mode),
                 (struct posix_call){.op = POSIX_STAT}, CALLER);
}

/* Ranks share one process, so a lock must belong to the open file to exclude anybody, and the host
 * must never wait for one. A rank that has to wait tries again, at growing intervals. */
static int take_lock(int fd, struct flock *range, int operation, bool wait, const void *caller)
{
    const struct descriptor *descriptor = descriptor_find(fd);
    struct visit visit = descriptor_visit(descriptor, caller);
    if (descriptor->opening->pooled)
        host_file_before_unlink(descriptor->opening->paths.host);
    int result;
    for (sim_time waited = 0;;) {
        int host = descriptor_on_host(fd);
        result =
            range ? REAL(fcntl)(host, F_OFD_SETLK, range) : REAL(flock)(host, operation | LOCK_NB);
        visit_spend(&visit,
                    (struct posix_call){POSIX_STAT, .path = descriptor->opening->paths.modelled});
        if (result == 0 || errno != EAGAIN || !wait || !visit.timed)
            break;
        sim_time pause = MAX(waited / 16, 10 * TIME_MICROSECOND);
        rank_sleep(pause);
        waited += pause;
    }
    visit_end(&visit);
    return result;
}

INTERPOSE int flock(int fd, int operation)
{
    if (!descriptor_find(fd))
        return REAL(flock)(descriptor_on_host(fd), operation);
    return take_lock(fd, NULL, operation, !(operation & LOCK_NB), CALLER);
}

static int control_lock(int fd, int command, struct flock *given, const void *caller)
{
    struct flock range = *given;
    range.l_pid = 0;
    if (command != F_GETLK)
        return take_lock(fd, &range, 0, command == F_SETLKW || command == F_OFD_SETLKW, caller);
    int result = REAL(fcntl)(descriptor_on_host(fd), F_OFD_GETLK, &range);
    *given = range;
    return spend(fd, result, (struct posix_call){.op = POSIX_STAT}, caller);
}

INTERPOSE int fcntl(int fd, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        return posix_duplicate(fd, command, GPOINTER_TO_INT(argument));
    const struct descriptor *descriptor = descriptor_find(fd);
    if (descriptor && (command == F_GETLK || command == F_SETLK || command == F_SETLKW ||
                       command == F_OFD_SETLK || command == F_OFD_SETLKW))
        return control_lock(fd, command, argument, CALLER);
    int result = REAL(fcntl)(descriptor_on_host(fd), command, argument);
    if (descriptor && command == F_SETFL && result == 0)
        descriptor->opening->flags =
            (descriptor->opening->flags & ~O_APPEND) | (GPOINTER_TO_INT(argument) & O_APPEND);
    return result;
}
ALSO_NAMED(fcntl, fcntl64);
