/* The calls on a descriptor that move no data. */
#include "models/storage/storage.h"
#include "overlay/discard/holes.h"
#include "preload/posix/descriptor.h"
#include "rank/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

/* Spends the time of a call that has been made on the host, if it succeeded. */
static int spend(int fd, int result, struct posix_call call, const void *caller)
{
    const struct descriptor *descriptor = descriptor_find(fd);
    if (!descriptor)
        return result;
    int error = errno;
    struct visit visit = descriptor_visit(descriptor, caller);
    if (result != 0)
        files_check_host(error, descriptor->opening->paths.modelled);
    if (call.op == POSIX_SYNC)
        mappings_clean(descriptor->opening);
    if (call.op == POSIX_CHANGE)
        call.path = descriptor->opening->paths.modelled;
    else
        call.file = descriptor->opening->number;
    if (result == 0)
        visit_spend(&visit, call);
    visit_end(&visit);
    errno = error;
    return result;
}

INTERPOSE off_t lseek(int fd, off_t offset, int whence)
{
    return REAL(lseek)(descriptor_on_host(fd), offset, whence);
}
ALSO_NAMED(lseek, lseek64);

int posix_describe(int fd, struct stat *status)
{
    if (!descriptor_find(fd))
        return REAL(fstat)(descriptor_on_host(fd), status);
    IN_SIMULATOR;
    int result = REAL(fstat)(descriptor_on_host(fd), status);
    if (result == 0)
        status->st_blksize = MODELLED_BLOCK_SIZE;
    return result;
}

/* The client knows an open file's attributes, so this takes no time. */
INTERPOSE int fstat(int fd, struct stat *status)
{
    return posix_describe(fd, status);
}
ALSO_NAMED(fstat, fstat64);

INTERPOSE int __fxstat(int version, int fd, struct stat *status)
{
    (void)version;
    return posix_describe(fd, status);
}
ALSO_NAMED(__fxstat, __fxstat64);

/* The modelled file is synced, and the host's is left to the host. */
INTERPOSE int fsync(int fd)
{
    if (!descriptor_find(fd))
        return REAL(fsync)(descriptor_on_host(fd));
    return spend(fd, 0, (struct posix_call){.op = POSIX_SYNC}, CALLER);
}
ALSO_NAMED(fsync, fdatasync);

INTERPOSE int sync_file_range(int fd, off_t offset, off_t size, unsigned flags)
{
    if (!descriptor_find(fd))
        return REAL(sync_file_range)(descriptor_on_host(fd), offset, size, flags);
    return flags & SYNC_FILE_RANGE_WAIT_AFTER ? fsync(fd) : 0;
}

/* Returns whether the model has dealt with it. */
static bool sync_node(const void *caller)
{
    if (!called_by_program() || !ranks_settings()->fs_posix)
        return false;
    struct visit visit = visit_begin(caller);
    for (const GList *link = openings_of_rank()->head; link; link = link->next)
        mappings_clean(link->data);
    visit_spend(&visit, (struct posix_call){.op = POSIX_SYNC_ALL});
    visit_end(&visit);
    return true;
}

INTERPOSE void sync(void)
{
    if (!sync_node(CALLER))
        REAL(sync)();
}

INTERPOSE int syncfs(int fd)
{
    int host = descriptor_on_host(fd);
    return REAL(fcntl)(host, F_GETFD) >= 0 && sync_node(CALLER) ? 0 : REAL(syncfs)(host);
}

INTERPOSE int ftruncate(int fd, off_t size)
{
    return spend(fd, OFF_THE_CLOCK(REAL(ftruncate)(descriptor_on_host(fd), size)),
                 (struct posix_call){POSIX_TRUNCATE, .bytes = size}, CALLER);
}
ALSO_NAMED(ftruncate, ftruncate64);

static int spend_allocation(int fd, int result, const void *caller)
{
    struct stat status = {0};
    if (result == 0)
        REAL(fstat)(descriptor_on_host(fd), &status);
    return spend(fd, result, (struct posix_call){POSIX_TRUNCATE, .bytes = status.st_size}, caller);
}

static bool discards(int fd)
{
    return descriptor_find(fd) && called_by_program() && storage_discards_data();
}

/* With io.data=discard, the host sets no room aside. Returns an errno. */
static int allocate_nothing(int fd, int mode, off_t offset, off_t length)
{
    IN_SIMULATOR;
    if (offset < 0 || length <= 0 || offset > INT64_MAX - length)
        return offset < 0 || length <= 0 ? EINVAL : EFBIG;
    if ((descriptor_find(fd)->opening->flags & O_ACCMODE) == O_RDONLY)
        return EBADF;
    int host = descriptor_on_host(fd);
    int error = mode & FALLOC_FL_ZERO_RANGE
                    ? holes_punch(host, (struct range){offset, offset + length})
                    : 0;
    return error || mode & FALLOC_FL_KEEP_SIZE ? error : holes_extend(host, offset + length);
}

INTERPOSE int fallocate(int fd, int mode, off_t offset, off_t length)
{
    if (discards(fd) && !(mode & ~(FALLOC_FL_KEEP_SIZE | FALLOC_FL_ZERO_RANGE))) {
        int error = allocate_nothing(fd, mode, offset, length);
        errno = error ? error : errno;
        return spend_allocation(fd, error ? -1 : 0, CALLER);
    }
    int result = OFF_THE_CLOCK(REAL(fallocate)(descriptor_on_host(fd), mode, offset, length));
    return descriptor_find(fd) ? spend_allocation(fd, result, CALLER) : result;
}
ALSO_NAMED(fallocate, fallocate64);

INTERPOSE int posix_fallocate(int fd, off_t offset, off_t length)
{
    int before = errno;
    int error = discards(fd)
                    ? allocate_nothing(fd, 0, offset, length)
                    : OFF_THE_CLOCK(REAL(posix_fallocate)(descriptor_on_host(fd), offset, length));
    errno = error;
    if (descriptor_find(fd))
        spend_allocation(fd, error ? -1 : 0, CALLER);
    errno = before;
    return error;
}
ALSO_NAMED(posix_fallocate, posix_fallocate64);

INTERPOSE int posix_fadvise(int fd, off_t offset, off_t length, int advice)
{
    return OFF_THE_CLOCK(REAL(posix_fadvise)(descriptor_on_host(fd), offset, length, advice));
}
ALSO_NAMED(posix_fadvise, posix_fadvise64);

INTERPOSE int fchmod(int fd, mode_t mode)
{
    return spend(fd, OFF_THE_CLOCK(REAL(fchmod)(descriptor_on_host(fd), mode)),
                 (struct posix_call){.op = POSIX_CHANGE}, CALLER);
}

INTERPOSE int fcntl(int fd, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        return posix_duplicate(fd, command, GPOINTER_TO_INT(argument));
    if (command == F_GETLK || command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
        command == F_OFD_SETLKW)
        return locks_control(fd, command, argument, CALLER);
    const struct descriptor *descriptor = descriptor_find(fd);
    int result = REAL(fcntl)(descriptor_on_host(fd), command, argument);
    if (descriptor && command == F_SETFL && result == 0)
        descriptor->opening->flags =
            (descriptor->opening->flags & ~O_APPEND) | (GPOINTER_TO_INT(argument) & O_APPEND);
    return result;
}
ALSO_NAMED(fcntl, fcntl64);
