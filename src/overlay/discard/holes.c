#include "overlay/discard/holes.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int64_t find(int fd, int whence, struct range range)
{
    int error = errno;
    off_t position = lseek(fd, 0, SEEK_CUR), found = lseek(fd, range.begin, whence);
    lseek(fd, position, SEEK_SET);
    errno = error;
    return found < 0 ? range.end : MIN(found, range.end);
}

int64_t holes_skip(int fd, struct range range)
{
    return find(fd, SEEK_DATA, range);
}

struct range holes_next_data(int fd, struct range range)
{
    range.begin = holes_skip(fd, range);
    if (!range_is_empty(range))
        range.end = find(fd, SEEK_HOLE, range);
    return range;
}

int holes_extend(int fd, int64_t size)
{
    struct stat status;
    /* No view stops this call, as it does the one that libc makes. */
    if (syscall(SYS_fstat, fd, &status) != 0)
        return errno;
    return size <= status.st_size || !S_ISREG(status.st_mode) || ftruncate(fd, size) == 0 ? 0
                                                                                          : errno;
}

int holes_punch(int fd, struct range range)
{
    range.begin = holes_skip(fd, range);
    if (range_is_empty(range) || fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                                           range.begin, range_length(range)) == 0)
        return 0;
    /* Where the host cannot punch, the old bytes stay, and mean as little as zeros would. */
    return errno == EOPNOTSUPP ? 0 : errno;
}
