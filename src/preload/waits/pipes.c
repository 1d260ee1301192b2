#include "preload/waits/pipes.h"

#include "preload/waits/vigil.h"
#include "preload/waits/visit.h"
#include "rank/children/children.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

bool pipes_take(int fd)
{
    struct stat status;
    int error = errno;
    bool takes = vigil_is_needed() && syscall(SYS_fstat, fd, &status) == 0 &&
                 (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
    errno = error;
    return takes;
}

static bool has_children(void)
{
    return called_by_program() && children_of(rank_current) && !visit_is_from_child();
}

void pipes_before_news(void)
{
    if (!has_children())
        return;
    struct visit visit = visit_begin(NULL);
    visit_settle(&visit);
    visit_end(&visit);
}

ssize_t pipes_after_news(ssize_t result)
{
    if (!has_children())
        return result;
    int error = errno;
    struct visit visit = visit_begin(NULL);
    children_catch_up();
    visit_end(&visit);
    errno = error;
    return result;
}

static bool has_events(void *wanted)
{
    return REAL(poll)(wanted, 1, 0) != 0;
}

static bool blocks(int fd)
{
    return !(REAL(fcntl)(fd, F_GETFL) & O_NONBLOCK);
}

bool pipes_await(int fd, short events, bool may_wait)
{
    if (!pipes_take(fd))
        return true;
    struct vigil vigil = {has_events, &(struct pollfd){fd, events, 0}, TIME_NEVER,
                          .restarts = true};
    if (!may_wait || !blocks(fd)) {
        vigil_glance(vigil);
        return true;
    }
    if (vigil_keep(vigil) != VIGIL_INTERRUPTED)
        return true;
    errno = EINTR;
    return false;
}

static bool run_children_ahead(int fd, short events)
{
    IN_SIMULATOR;
    while (blocks(fd) && children_of(rank_current) && !has_events(&(struct pollfd){fd, events, 0}))
        children_run_ahead();
    return true;
}

static bool await(int fd, short events, bool may_block)
{
    return may_block ? pipes_await(fd, events, true) : run_children_ahead(fd, events);
}

/* The flag is the child's too if it has the same end, but no child runs meanwhile. */
static ssize_t write_what_fits(int fd, const struct iovec *pieces, int count)
{
    if (!vigil_is_needed())
        return REAL(writev)(fd, pieces, count);
    int flags = REAL(fcntl)(fd, F_GETFL);
    REAL(fcntl)(fd, F_SETFL, flags | O_NONBLOCK);
    ssize_t written = REAL(writev)(fd, pieces, count);
    REAL(fcntl)(fd, F_SETFL, flags);
    return pipes_after_news(written);
}

/* Returns how many pieces are left. */
static int drop_bytes(struct iovec **pieces, int count, size_t bytes)
{
    for (; count > 0 && bytes >= (*pieces)->iov_len; count--)
        bytes -= (*pieces)++->iov_len;
    if (count > 0)
        **pieces = (struct iovec){(char *)(*pieces)->iov_base + bytes, (*pieces)->iov_len - bytes};
    return count;
}

/* poll tells of room only when a whole page is free, so the write is tried first. */
static ssize_t write_all(int fd, const struct iovec *pieces, int count, bool may_block)
{
    g_autofree struct iovec *copy = g_memdup2(pieces, (size_t)count * sizeof *pieces);
    struct iovec *rest = copy;
    ssize_t total = 0;
    if (may_block)
        pipes_before_news();
    do {
        ssize_t written = write_what_fits(fd, rest, count);
        if (written < 0 && errno != EAGAIN)
            return total ? total : -1;
        total += MAX(written, 0);
        if (written >= 0 &&
            ((count = drop_bytes(&rest, count, (size_t)written)) == 0 || !blocks(fd)))
            return total;
        errno = EAGAIN;
    } while (await(fd, POLLOUT, may_block) && blocks(fd));
    return total ? total : -1;
}

ssize_t pipes_transfer(int fd, enum posix_op op, const struct iovec *pieces, int count,
                       bool may_block)
{
    bool is_wrong_way =
        (REAL(fcntl)(fd, F_GETFL) & O_ACCMODE) == (op == POSIX_READ ? O_WRONLY : O_RDONLY);
    if (count < 1 || count > IOV_MAX || is_wrong_way || (count == 1 && pieces->iov_len == 0))
        return (op == POSIX_READ ? REAL(readv) : REAL(writev))(fd, pieces, count);
    if (op == POSIX_WRITE)
        return write_all(fd, pieces, count, may_block);
    return await(fd, POLLIN, may_block) ? pipes_after_news(REAL(readv)(fd, pieces, count)) : -1;
}
