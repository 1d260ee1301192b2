#include "preload/waits/pipe_owners.h"

#include "base/home.h"
#include "preload/waits/visit.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct pipe_end {
    const struct rank *owner;
    ino_t inode; /* 0 once the descriptor is something else */
    int flags;   /* of the descriptor, while it is hidden; else -1 */
};

static PER_PROCESS GArray *ends; /* by descriptor */

static ino_t inode_of(int fd)
{
    struct stat status;
    return syscall(SYS_fstat, fd, &status) == 0 ? status.st_ino : 0;
}

static int count_ends(void)
{
    return ends ? (int)ends->len : 0;
}

static struct pipe_end *end_at(int fd)
{
    return &g_array_index(ends, struct pipe_end, fd);
}

static bool is_open(int fd)
{
    struct pipe_end *end = end_at(fd);
    if (end->inode && inode_of(fd) != end->inode)
        end->inode = 0;
    return end->inode;
}

void pipe_owners_note(int fd)
{
    if (!ends)
        ends = g_array_new(FALSE, TRUE, sizeof(struct pipe_end));
    if (fd >= count_ends())
        g_array_set_size(ends, (unsigned)fd + 1);
    *end_at(fd) = (struct pipe_end){rank_current, inode_of(fd), -1};
}

static bool is_hidden(int fd)
{
    return end_at(fd)->inode && end_at(fd)->flags >= 0;
}

void pipe_owners_hide_others(void)
{
    for (int fd = 0; ranks_settings()->rank_privatize && fd < count_ends(); fd++)
        if (end_at(fd)->owner != rank_current && is_open(fd)) {
            end_at(fd)->flags = REAL(fcntl)(fd, F_GETFD);
            REAL(fcntl)(fd, F_SETFD, FD_CLOEXEC);
        }
}

void pipe_owners_show_others(void)
{
    for (int fd = 0; fd < count_ends(); fd++)
        if (is_hidden(fd)) {
            REAL(fcntl)(fd, F_SETFD, end_at(fd)->flags);
            end_at(fd)->flags = -1;
        }
}

void pipe_owners_close_others(void)
{
    for (int fd = 0; fd < count_ends(); fd++)
        if (is_hidden(fd))
            REAL(close)(fd);
}

void pipe_owners_close_own(void)
{
    for (int fd = 0; ranks_settings()->rank_privatize && fd < count_ends(); fd++)
        if (end_at(fd)->owner == rank_current && is_open(fd))
            REAL(close)(fd);
}

static int note_pair(int result, const int pair[2])
{
    if (result != 0 || !visit_is_for_rank())
        return result;
    IN_SIMULATOR;
    pipe_owners_note(pair[0]);
    pipe_owners_note(pair[1]);
    return 0;
}

INTERPOSE int pipe(int pair[2])
{
    return note_pair(REAL(pipe)(pair), pair);
}

INTERPOSE int pipe2(int pair[2], int flags)
{
    return note_pair(REAL(pipe2)(pair, flags), pair);
}

INTERPOSE int socketpair(int domain, int type, int protocol, int pair[2])
{
    return note_pair(REAL(socketpair)(domain, type, protocol, pair), pair);
}
