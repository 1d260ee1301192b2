#include "preload/posix/dropping.h"

#include "overlay/discard/holes.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static ssize_t conclude(int error, int64_t bytes)
{
    errno = error ? error : errno;
    return error ? DROPPING_FAILED : bytes;
}

static int drop(struct discard_writer *writer, struct range range)
{
    int error = discard_drop(writer, range);
    return error ? error : holes_punch(writer->fd, range);
}

ssize_t dropping_write(struct opening *opening, int host, struct discard_call call)
{
    struct range range = {call.offset, call.offset + call.length};
    struct discard_writer writer = discard_begin(&opening->discard, host);
    if (!discard_consider(&writer, call) || !discard_fits(&writer, range))
        return conclude(drop(&writer, range), call.length);
    discard_keep(&writer);
    return DROPPING_PASSED;
}

static struct range within_file(int host, int64_t offset, int64_t length)
{
    return (struct range){offset, CLAMP(descriptor_host_size(host), offset, offset + length)};
}

static int read_kept(int host, char *bytes, struct range range, struct range lost)
{
    for (struct range left = range, kept;
         !range_is_empty(kept = discard_next_kept(host, left, lost));) {
        ssize_t moved =
            pread(host, bytes + (kept.begin - range.begin), (size_t)range_length(kept), kept.begin);
        if (moved <= 0)
            return moved < 0 ? errno : 0;
        left.begin = kept.begin + moved;
    }
    return 0;
}

ssize_t dropping_read(struct opening *opening, int host, struct discard_call call)
{
    struct range all = within_file(host, call.offset, call.length), left = all;
    struct range lost = discard_lost_part(&opening->discard, host, all);
    if (range_is_empty(lost))
        return DROPPING_PASSED;
    discard_check_read(host, lost, opening->paths.host);
    int error = 0;
    for (const struct iovec *piece = call.memory; !error && !range_is_empty(left); piece++) {
        size_t length = MIN(piece->iov_len, (size_t)range_length(left));
        if (call.length < DISCARD_LARGE && length > 0)
            memset(piece->iov_base, 0, length);
        struct range range = {left.begin, left.begin + (int64_t)length};
        error = read_kept(host, piece->iov_base, range, lost);
        left.begin = range.end;
    }
    return conclude(error, range_length(all));
}

static int copy_kept(int from, struct range left, struct range lost, int to, int64_t shift)
{
    for (struct range kept; !range_is_empty(kept = discard_next_kept(from, left, lost));) {
        char bytes[HOLES_BLOCK];
        size_t length = MIN(sizeof bytes, (size_t)range_length(kept));
        ssize_t moved = pread(from, bytes, length, kept.begin);
        if (moved <= 0 || (moved = pwrite(to, bytes, (size_t)moved, kept.begin + shift)) <= 0)
            return moved < 0 ? errno : 0;
        left.begin = kept.begin + moved;
    }
    return 0;
}

/* The kernel would write out the holes as zeros. */
ssize_t dropping_copy(int from, int64_t from_offset, int to, int64_t to_offset, size_t size)
{
    int source = descriptor_on_host(from), target = descriptor_on_host(to);
    struct range all = within_file(source, from_offset, (int64_t)size);
    struct range lost = discard_lost_part(&descriptor_find(from)->opening->discard, source, all);
    if (range_is_empty(lost))
        return DROPPING_PASSED;
    int64_t shift = to_offset - from_offset;
    struct discard_writer writer = discard_begin(&descriptor_find(to)->opening->discard, target);
    int error = drop(&writer, (struct range){lost.begin + shift, lost.end + shift});
    return conclude(error ? error : copy_kept(source, all, lost, target, shift), range_length(all));
}
