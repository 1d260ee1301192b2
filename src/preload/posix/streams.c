#include "preload/posix/streams.h"

#include "base/home.h"
#include "preload/loader/per_rank.h"
#include "preload/posix/descriptor.h"
#include "preload/posix/posix.h"
#include "preload/waits/pipes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STANDARD_COUNT = 3, CLOSED = -1 };

/* Output with no line end, such as binary data, is passed on in pieces of this size. */
enum { LONGEST_HELD_LINE = 1 << 20 };

struct streams {
    bool redirected[STANDARD_COUNT];
    int target[STANDARD_COUNT];    /* if redirected: a real descriptor, or CLOSED */
    GString *held[STANDARD_COUNT]; /* the unfinished line, by real descriptor */
};

static struct per_rank all_streams = PER_RANK(struct streams);
static const struct streams *unfinished[STANDARD_COUNT]; /* whose line the real output ends in */
static PER_PROCESS GString *said[STANDARD_COUNT];
static PER_PROCESS GMutex lock;

static bool is_standard(int fd)
{
    return fd >= 0 && fd < STANDARD_COUNT;
}

static int target_of(int fd)
{
    const struct streams *own = per_rank_find(&all_streams);
    return own && own->redirected[fd] ? own->target[fd] : fd;
}

int streams_descriptor(int fd)
{
    return streams_take(fd) ? target_of(fd) : fd;
}

static bool write_all(int fd, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = REAL(write)(fd, bytes, size);
        if (written < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return false;
        bytes += MAX(written, 0);
        size -= (size_t)MAX(written, 0);
    }
    return true;
}

/* Writes the first `size` held bytes. */
static bool release(struct streams *own, int fd, size_t size)
{
    GString *held = own->held[fd];
    if (size == 0)
        return true;
    if (unfinished[fd] && unfinished[fd] != own)
        write_all(fd, "\n", 1);
    unfinished[fd] = held->str[size - 1] == '\n' ? NULL : own;
    bool written = write_all(fd, held->str, size);
    g_string_erase(held, 0, (gssize)size);
    if (held->len == 0) {
        g_string_free(held, TRUE);
        own->held[fd] = NULL;
    }
    return written;
}

static void release_all(struct streams *own)
{
    for (int fd = 0; own && fd < STANDARD_COUNT; fd++)
        if (own->held[fd])
            release(own, fd, own->held[fd]->len);
}

/* A short write to a file means that the host is full, which only the next one says. */
static ssize_t write_pieces(int fd, const struct iovec *pieces, int count)
{
    ssize_t size = 0;
    for (int i = 0; i < count; size += (ssize_t)pieces[i++].iov_len)
        if (!write_all(fd, pieces[i].iov_base, pieces[i].iov_len))
            return -1;
    return size;
}

void streams_note_said(int fd, const char *bytes, size_t size)
{
    said[fd] = g_string_new_len(bytes, (gssize)size);
}

/* It goes by lines, up to the first that differs. Returns whether what is left may be one more. */
static bool drop_repeat(GString *earlier, GString *held)
{
    size_t same = 0;
    while (same < MIN(earlier->len, held->len) && earlier->str[same] == held->str[same])
        same++;
    bool may_go_on = same == held->len;
    const char *line_end = memrchr(held->str, '\n', same);
    size_t dropped = same == earlier->len ? same
                     : line_end           ? (size_t)(line_end + 1 - held->str)
                                          : 0;
    g_string_erase(held, 0, (gssize)dropped);
    g_string_erase(earlier, 0, may_go_on ? (gssize)dropped : -1);
    return may_go_on;
}

ssize_t streams_write(int fd, const struct iovec *pieces, int count)
{
    int target = target_of(fd);
    for (int i = 0; i < count; i++)
        posix_touch(pieces[i].iov_base, pieces[i].iov_len, false);
    if (!is_standard(target) && pipes_take(target))
        return pipes_transfer(target, POSIX_WRITE, pieces, count, false);
    if (!is_standard(target))
        return posix_note_standard(fd, POSIX_WRITE, target, write_pieces(target, pieces, count));
    fd = target;
    struct streams *own = per_rank_get(&all_streams);
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    GString *held = own->held[fd] = own->held[fd] ? own->held[fd] : g_string_new(NULL);
    size_t before = held->len;
    for (int i = 0; i < count; i++)
        g_string_append_len(held, pieces[i].iov_base, (gssize)pieces[i].iov_len);
    size_t added = held->len - before;
    if (said[fd] && said[fd]->len > 0 && rank_of_thread()->place.rank == 0) {
        if (drop_repeat(said[fd], held))
            return (ssize_t)added;
        before = 0;
    }
    const char *line_end = memrchr(held->str + before, '\n', held->len - before);
    size_t whole = line_end ? (size_t)(line_end + 1 - held->str) : 0;
    bool hold_rest = ranks_count() > 1 && held->len - whole < LONGEST_HELD_LINE;
    return release(own, fd, hold_rest ? whole : held->len) ? (ssize_t)added : -1;
}

ssize_t streams_read(int fd, void *bytes, size_t size)
{
    int target = target_of(fd);
    if (target == STDIN_FILENO && rank_of_thread()->place.rank != 0)
        return 0;
    if (target == STDIN_FILENO && REAL(isatty)(target))
        release_all(per_rank_find(&all_streams)); /* a prompt */
    if (!is_standard(target) && pipes_take(target))
        return pipes_transfer(target, POSIX_READ, &(struct iovec){bytes, size}, 1, false);
    return posix_note_standard(fd, POSIX_READ, target, REAL(read)(target, bytes, size));
}

static void redirect(int fd, int target)
{
    struct streams *own = per_rank_get(&all_streams);
    if (own->redirected[fd] && own->target[fd] >= STANDARD_COUNT)
        REAL(close)(own->target[fd]);
    own->redirected[fd] = true;
    own->target[fd] = target;
}

int streams_close(int fd)
{
    if (target_of(fd) == CLOSED) {
        errno = EBADF;
        return -1;
    }
    redirect(fd, CLOSED);
    posix_redirect_standard(fd, -1);
    return 0;
}

static bool is_same_file(int a, int b)
{
    struct stat first, second;
    return REAL(fstat)(a, &first) == 0 && REAL(fstat)(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int streams_replace(int old_fd, int fd)
{
    int target = descriptor_on_host(old_fd);
    if (is_same_file(target, fd))
        target = fd; /* a saved copy is put back, and lines are kept whole again */
    else if (!is_standard(target))
        target = REAL(fcntl)(target, F_DUPFD_CLOEXEC, STANDARD_COUNT);
    if (target < 0)
        return -1;
    redirect(fd, target);
    posix_redirect_standard(fd, target == fd ? -1 : old_fd);
    return fd;
}

void streams_end(void)
{
    struct streams *own = per_rank_find(&all_streams);
    release_all(own);
    for (int fd = 0; own && fd < STANDARD_COUNT; fd++) {
        redirect(fd, CLOSED);
        posix_redirect_standard(fd, -1);
    }
}

void streams_flush_all(void)
{
    for (int rank = 0; all_streams.records && rank < ranks_count(); rank++)
        release_all(all_streams.records[rank]);
    /* Farside's own messages follow. */
    if (unfinished[STDERR_FILENO] ||
        (unfinished[STDOUT_FILENO] && is_same_file(STDOUT_FILENO, STDERR_FILENO)))
        write_all(STDERR_FILENO, "\n", 1);
    unfinished[STDOUT_FILENO] = unfinished[STDERR_FILENO] = NULL;
}

void streams_inherit(void)
{
    for (int fd = 0; fd < STANDARD_COUNT; fd++)
        if (target_of(fd) != CLOSED)
            REAL(dup2)(target_of(fd), fd);
}

INTERPOSE int isatty(int fd)
{
    return REAL(isatty)(streams_descriptor(fd));
}
