#include "mpi/io/payload.h"
#include "rank/first_touch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SLICE = 1 << 20,       /* of the file at a time, so that its image stays in the cache */
    CHEAP_COPY = 32 << 10, /* copying this much costs less than a system call does */
    FEW_PIECES = 32,       /* up to which mapping the file is not worth it */
};

static struct scratch {
    char packed[SLICE], image[SLICE];
} * scratch;

/* Moves a part's bytes, in order, between `bytes` and the file or an image of it. */
struct mover {
    bool write;
    int descriptor;
    char *image; /* stands for the file from `image_offset` on; NULL for the file itself */
    int64_t image_offset;
    char *bytes;
    int error;
};

static int move_run(bool write, int descriptor, char *bytes, struct range range)
{
    rank_touch_memory(bytes, (size_t)range_length(range), !write);
    while (!range_is_empty(range)) {
        size_t length = (size_t)range_length(range);
        ssize_t moved = write ? pwrite(descriptor, bytes, length, range.begin)
                              : pread(descriptor, bytes, length, range.begin);
        if (moved < 0 && errno != EINTR)
            return errno;
        if (moved == 0) {
            /* Ranks have begun writes further on, which will leave a hole here. */
            if (!write)
                memset(bytes, 0, length);
            return write ? ENOSPC : 0;
        }
        bytes += MAX(moved, 0);
        range.begin += MAX(moved, 0);
    }
    return 0;
}

static bool move_runs(struct strided runs, void *context)
{
    struct mover *mover = context;
    for (int64_t i = 0, offset = runs.offset; i < runs.count; i++, offset += runs.stride) {
        if (mover->image) {
            char *place = mover->image + (offset - mover->image_offset);
            memcpy(mover->write ? place : mover->bytes, mover->write ? mover->bytes : place,
                   (size_t)runs.length);
        } else {
            mover->error = move_run(mover->write, mover->descriptor, mover->bytes,
                                    (struct range){offset, offset + runs.length});
            if (mover->error)
                return false;
        }
        mover->bytes += runs.length;
    }
    return true;
}

/* Moves the part's data up to position `end`. */
static void move_part(struct mover *mover, struct payload_part *part, int64_t end)
{
    const struct buffer *buffer = part->buffer;
    bool dense = buffer_is_one_run(buffer) && !buffer_is_far(buffer);
    while (part->data.begin < end && !mover->error) {
        struct range data = {part->data.begin, dense ? end : MIN(end, part->data.begin + SLICE)};
        int64_t first = part->footprint->data.begin;
        struct range in_buffer = {data.begin - first, data.end - first};
        mover->bytes = scratch->packed;
        if (dense) {
            char *start = buffer->base + buffer->type->true_bounds.begin + in_buffer.begin;
            mover->bytes = buffer->owner ? rank_memory(buffer->owner, start) : start;
        } else if (mover->write) {
            buffer_pack(buffer, in_buffer, scratch->packed);
        }
        FILLS_MEMORY(dense && !mover->write ? buffer->owner : NULL, range_length(data));
        if (footprint_walk(part->footprint, data, move_runs, mover) && !dense && !mover->write)
            buffer_unpack(buffer, in_buffer, scratch->packed);
        part->data.begin = data.end;
    }
}

static int64_t end_within(const struct payload_part *part, int64_t offset)
{
    return MIN(footprint_position_of(part->footprint, offset), part->data.end);
}

static int move_parts(struct mover mover, struct payload_part *parts, int count, struct range range)
{
    for (int i = 0; i < count; i++)
        move_part(&mover, &parts[i], end_within(&parts[i], range.end));
    return mover.error;
}

struct slice {
    struct range range;
    int64_t pieces;
};

/* The next stretch of the file that the parts have data in; empty if they are used up. */
static struct slice next_slice(const struct payload_part *parts, int count)
{
    struct slice slice = {{INT64_MAX - SLICE, 0}, 0};
    for (const struct payload_part *part = parts; part < parts + count; part++)
        if (!range_is_empty(part->data))
            slice.range.begin =
                MIN(slice.range.begin, footprint_offset_of(part->footprint, part->data.begin));
    for (const struct payload_part *part = parts; part < parts + count; part++) {
        struct range data = {part->data.begin, end_within(part, slice.range.begin + SLICE)};
        if (range_is_empty(data))
            continue;
        slice.range.end =
            MAX(slice.range.end, footprint_offset_of(part->footprint, data.end - 1) + 1);
        slice.pieces += footprint_pieces(part->footprint, data);
    }
    return slice;
}

/* Stores many small pieces without a call for each, and without touching what lies between them.
 * The room is reserved first, since a full disk would otherwise end the process with a signal. */
static int write_mapped(struct mover mover, struct payload_part *parts, int count,
                        struct range range)
{
    mover.image_offset = range.begin - range.begin % sysconf(_SC_PAGESIZE);
    size_t length = (size_t)(range.end - mover.image_offset);
    void *map = MAP_FAILED;
    if (fallocate(mover.descriptor, 0, range.begin, range_length(range)) == 0)
        map = mmap(NULL, length, PROT_WRITE, MAP_SHARED, mover.descriptor, mover.image_offset);
    mover.image = map == MAP_FAILED ? NULL : map;
    int error = move_parts(mover, parts, count, range);
    if (mover.image)
        munmap(map, length);
    return error;
}

static int move_slice(struct mover mover, struct payload_part *parts, int count, struct slice slice,
                      bool tiled)
{
    int64_t spacing = range_length(slice.range) / slice.pieces;
    if (mover.write && !tiled && slice.pieces > FEW_PIECES && spacing < sysconf(_SC_PAGESIZE))
        return write_mapped(mover, parts, count, slice.range);
    if ((mover.write && !tiled) || slice.pieces == 1 || spacing > CHEAP_COPY)
        return move_parts(mover, parts, count, slice.range);

    mover.image = scratch->image;
    mover.image_offset = slice.range.begin;
    int error = mover.write ? 0 : move_run(false, mover.descriptor, mover.image, slice.range);
    if (!error)
        error = move_parts(mover, parts, count, slice.range);
    return error || !mover.write ? error
                                 : move_run(true, mover.descriptor, mover.image, slice.range);
}

int payload_move(bool write, struct host_file *host, struct payload_part *parts, int count,
                 bool tiled)
{
    if (!scratch)
        scratch = g_new(struct scratch, 1);
    struct mover mover = {.write = write, .descriptor = host_file_descriptor(host)};
    if (mover.descriptor < 0)
        return errno;
    if (count == 1 && (parts->footprint->contiguous || !parts->footprint->ordered)) {
        move_part(&mover, parts, parts->data.end);
        return mover.error;
    }
    int error = 0;
    for (struct slice slice; !error && (slice = next_slice(parts, count)).pieces;)
        error = move_slice(mover, parts, count, slice, tiled);
    return error;
}
