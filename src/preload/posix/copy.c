/* Calls that move data from one descriptor to another. They cost what reading and writing would. */
#include "models/storage/storage.h"
#include "overlay/deeds.h"
#include "preload/posix/dropping.h"
#include "rank/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* One side of a copy that has been made. `after` is its offset, or NULL if it used its position. */
struct side {
    const struct descriptor *descriptor;
    int64_t begin;
};

static struct side side_of(int fd, const off_t *after, ssize_t moved)
{
    const struct descriptor *descriptor = descriptor_find(fd);
    if (!descriptor || descriptor->opening->rank != rank_current)
        return (struct side){0};
    return (struct side){descriptor, (after ? *after : lseek(fd, 0, SEEK_CUR)) - moved};
}

static void spend_side(const struct visit *visit, struct side side, enum posix_op op,
                       struct range part)
{
    if (side.descriptor)
        visit_spend(visit,
                    (struct posix_call){op, side.descriptor->opening->number,
                                        .offset = side.begin + part.begin, range_length(part)});
}

static ssize_t spend_copy(int from_fd, const off_t *from_after, int to_fd, const off_t *to_after,
                          ssize_t moved, const void *caller)
{
    if (!called_by_program() || (!descriptor_find(from_fd) && !descriptor_find(to_fd)))
        return moved;
    int error = errno;
    struct side from = side_of(from_fd, from_after, moved), to = side_of(to_fd, to_after, moved);
    struct visit visit = visit_begin(caller);
    if (moved < 0 && to.descriptor)
        files_check_host(error, to.descriptor->opening->paths.modelled);
    for (int64_t done = 0; done < moved; done += DEED_COPIED_AT_ONCE) {
        struct range part = {done, MIN(done + DEED_COPIED_AT_ONCE, moved)};
        spend_side(&visit, from, POSIX_READ, part);
        spend_side(&visit, to, POSIX_WRITE, part);
    }
    visit_end(&visit);
    errno = error;
    return moved;
}

static bool is_open_for(int fd, int access)
{
    const struct descriptor *descriptor = descriptor_find(fd);
    int flags = descriptor ? descriptor->opening->flags & (O_ACCMODE | O_APPEND) : -1;
    return flags == access || flags == O_RDWR;
}

static void advance(int fd, off_t *offset, ssize_t moved)
{
    if (offset)
        *offset += moved;
    else
        lseek(fd, moved, SEEK_CUR);
}

/* With io.data=discard, a copy lacks what its source lacks. Returns false if that is nothing. */
static bool copy_with_losses(int from, off_t *from_offset, int to, off_t *to_offset, size_t size,
                             ssize_t *moved)
{
    if (!called_by_program() || !storage_discards_data() || !is_open_for(from, O_RDONLY) ||
        !is_open_for(to, O_WRONLY))
        return false;
    IN_SIMULATOR;
    off_t source = from_offset ? *from_offset : lseek(from, 0, SEEK_CUR);
    off_t target = to_offset ? *to_offset : lseek(to, 0, SEEK_CUR);
    if (MIN(source, target) < 0 || MAX(source, target) > INT64_MAX - DESCRIPTOR_LARGEST_TRANSFER)
        return false;
    *moved = dropping_copy(from, source, to, target, MIN(size, DESCRIPTOR_LARGEST_TRANSFER));
    if (*moved > 0) {
        advance(from, from_offset, *moved);
        advance(to, to_offset, *moved);
    }
    return *moved != DROPPING_PASSED;
}

/* The model times a copy, and so the host's time for it is left out. */
#define COPY_ON_HOST(from, to, call) \
    (descriptor_find(from) || descriptor_find(to) ? OFF_THE_CLOCK(call) : (call))

/* A short copy into a file may mean that the host is full, which only the next one says. */
static bool is_short(int to, ssize_t moved, size_t size)
{
    return moved > 0 && (size_t)moved < size && descriptor_find(to);
}

INTERPOSE ssize_t sendfile(int to, int from, off_t *offset, size_t size)
{
    ssize_t moved;
    if (!copy_with_losses(from, offset, to, NULL, size, &moved))
        moved = COPY_ON_HOST(
            from, to,
            REAL(sendfile)(descriptor_on_host(to), descriptor_on_host(from), offset, size));
    moved = spend_copy(from, offset, to, NULL, moved, CALLER);
    ssize_t more = is_short(to, moved, size) ? sendfile(to, from, offset, size - (size_t)moved) : 0;
    return moved + MAX(more, 0);
}
ALSO_NAMED(sendfile, sendfile64);

INTERPOSE ssize_t copy_file_range(int from, off_t *from_offset, int to, off_t *to_offset,
                                  size_t size, unsigned flags)
{
    ssize_t moved;
    if (flags != 0 || !copy_with_losses(from, from_offset, to, to_offset, size, &moved))
        moved = COPY_ON_HOST(from, to,
                             REAL(copy_file_range)(descriptor_on_host(from), from_offset,
                                                   descriptor_on_host(to), to_offset, size, flags));
    moved = spend_copy(from, from_offset, to, to_offset, moved, CALLER);
    ssize_t more = is_short(to, moved, size) ? copy_file_range(from, from_offset, to, to_offset,
                                                               size - (size_t)moved, flags)
                                             : 0;
    return moved + MAX(more, 0);
}

INTERPOSE ssize_t splice(int from, off_t *from_offset, int to, off_t *to_offset, size_t size,
                         unsigned flags)
{
    ssize_t moved = COPY_ON_HOST(from, to,
                                 REAL(splice)(descriptor_on_host(from), from_offset,
                                              descriptor_on_host(to), to_offset, size, flags));
    return spend_copy(from, from_offset, to, to_offset, moved, CALLER);
}
