/* Files that a rank has put in place of its standard streams. */
#include "preload/loader/per_rank.h"
#include "preload/posix/owed.h"
#include "preload/posix/posix.h"
#include "preload/posix/streams.h"
#include "rank/files.h"

#include <errno.h>
#include <unistd.h>

struct redirections {
    struct opening *behind[STDERR_FILENO + 1];
};

static struct per_rank all = PER_RANK(struct redirections);

static struct opening *opening_behind(int fd)
{
    const struct redirections *own = streams_take(fd) ? per_rank_find(&all) : NULL;
    const struct descriptor *descriptor = descriptor_find(fd);
    if (descriptor)
        return descriptor->opening->rank == rank_current ? descriptor->opening : NULL;
    return own ? own->behind[fd] : NULL;
}

void posix_redirect_standard(int fd, int old_fd)
{
    struct opening *opening = opening_behind(old_fd);
    if (!opening && !per_rank_find(&all))
        return;
    IN_SIMULATOR;
    struct redirections *own = per_rank_get(&all);
    if (opening)
        opening->references++;
    if (own->behind[fd])
        owed_release(own->behind[fd]);
    own->behind[fd] = opening;
}

ssize_t posix_note_standard(int fd, enum posix_op op, int host, ssize_t moved)
{
    const struct redirections *own = per_rank_find(&all);
    const struct opening *opening = own ? own->behind[fd] : NULL;
    if (!opening)
        return moved;
    int error = errno;
    IN_SIMULATOR;
    off_t end = REAL(lseek)(host, 0, SEEK_CUR);
    if (moved < 0)
        files_check_host(error, opening->paths.modelled);
    else if (moved > 0)
        owed_transfer(opening, op, (struct range){end - moved, end}, NULL);
    errno = error;
    return moved;
}
