#include "mpi/io/kept.h"

#include "overlay/discard/holes.h"
#include "rank/runtime.h"

#include <errno.h>
#include <sys/uio.h>

static int write_kept(struct host_link *link, struct payload_part *parts, int count);
static int read_kept(struct host_link *link, struct payload_part *parts, int count);

MOVES int kept_move(bool write, struct host_link *link, struct payload_part *parts, int count,
                    bool tiled)
{
    if (!link->file)
        return 0;
    AT_HOME;
    if (!storage_discards_data())
        return payload_move(write, link->file, parts, count, tiled);
    int error = write ? host_make_writable(link, false) : 0;
    if (error || host_file_descriptor(link->file) < 0)
        return error ? error : errno;
    return write ? write_kept(link, parts, count) : read_kept(link, parts, count);
}

bool kept_needs_buffer(bool write, int64_t bytes)
{
    return mpi.payload && !(write && storage_discards_data() && bytes > DISCARD_LONGEST_KEPT);
}

static struct range span_of(const struct payload_part *part)
{
    if (range_is_empty(part->data))
        return (struct range){0, 0};
    if (!part->footprint->ordered)
        return part->footprint->span;
    return (struct range){footprint_offset_of(part->footprint, part->data.begin),
                          footprint_offset_of(part->footprint, part->data.end - 1) + 1};
}

static struct range span_of_all(const struct payload_part *parts, int count)
{
    struct range span = {0, 0};
    for (int i = 0; i < count; i++)
        span = range_hull(span, span_of(&parts[i]));
    return span;
}

/* What a part has within some of the file. */
static struct payload_part part_within(struct payload_part part, struct range offsets)
{
    if (part.footprint->ordered)
        part.data = range_intersect(
            part.data, (struct range){footprint_position_of(part.footprint, offsets.begin),
                                      footprint_position_of(part.footprint, offsets.end)});
    return part;
}

struct piece_visit {
    bool (*visit)(struct range piece, void *context);
    void *context;
};

static bool visit_runs(struct strided runs, void *context)
{
    const struct piece_visit *pieces = context;
    for (int64_t i = 0, offset = runs.offset; i < runs.count; i++, offset += runs.stride)
        if (!pieces->visit((struct range){offset, offset + runs.length}, pieces->context))
            return false;
    return true;
}

static bool each_piece(struct payload_part part, bool (*visit)(struct range, void *), void *context)
{
    return range_is_empty(part.data) || footprint_walk(part.footprint, part.data, visit_runs,
                                                       &(struct piece_visit){visit, context});
}

/* Writing. Each rank's call is judged by itself, however the library joins and cuts the calls. */

static bool fits(struct range piece, void *writer)
{
    return discard_fits(writer, piece);
}

/* Where the first bytes of a buffer are. They are not read here, since they need not exist. */
struct head_memory {
    struct iovec runs[sizeof(struct format_head)];
    int count;
};

static void note_runs(char *first, struct strided runs, void *context)
{
    struct head_memory *head = context;
    for (int64_t i = 0; i < runs.count; i++, first += runs.stride) {
        rank_touch_memory(first, (size_t)runs.length, false);
        head->runs[head->count++] = (struct iovec){first, (size_t)runs.length};
    }
}

/* As the kernel does for discard_consider, it stops at memory that does not exist. */
static void fetch_head(const struct rank *owner, struct head_memory *head, struct format_head *to)
{
    IN_PROCESS(owner->place.rank);
    struct iovec whole = {to, sizeof *to};
    process_vm_readv(rank_process_id(owner), &whole, 1, head->runs, (size_t)head->count, 0);
    *head = (struct head_memory){{whole}, 1};
}

static bool is_kept(struct discard_writer *writer, const struct payload_part *part)
{
    int64_t length = range_length(part->footprint->data);
    if (length > DISCARD_LONGEST_KEPT)
        return false;
    struct head_memory head = {.count = 0};
    struct range first_bytes = {0, MIN((int64_t)sizeof(struct format_head), length)};
    buffer_walk(part->buffer, first_bytes, note_runs, &head);
    struct format_head fetched = {0};
    if (buffer_is_far(part->buffer))
        fetch_head(part->buffer->owner, &head, &fetched);
    struct discard_call call = {part->footprint->span.begin, length, head.runs, head.count};
    return discard_consider(writer, call) && each_piece(*part, fits, writer);
}

struct punching {
    int fd, error;
};

static bool punch(struct range piece, void *context)
{
    struct punching *punching = context;
    punching->error = holes_punch(punching->fd, piece);
    return !punching->error;
}

/* Only pieces that lie on blocks are visited: the others may be billions. */
static int punch_parts(int fd, const struct payload_part *parts, int count, struct range left)
{
    struct punching punching = {fd, 0};
    for (struct range data; !range_is_empty(data = holes_next_data(fd, left));
         left.begin = data.end)
        for (int i = 0; i < count; i++)
            if (!each_piece(part_within(parts[i], data), punch, &punching))
                return punching.error;
    return 0;
}

static int drop(struct host_link *link, struct discard_writer *writer,
                const struct payload_part *parts, int count)
{
    struct range span = span_of_all(parts, count);
    if (range_is_empty(span))
        return 0;
    int error = host_note_size(link, discard_drop(writer, span));
    return error ? error : punch_parts(writer->fd, parts, count, span);
}

/* Where parts overlap, the later one wins, so those before a kept one are dropped first. */
static int write_kept(struct host_link *link, struct payload_part *parts, int count)
{
    struct discard_writer writer = discard_begin(&link->discard, host_file_descriptor(link->file));
    int dropped_from = 0;
    for (int i = 0; i < count; i++) {
        if (range_is_empty(parts[i].data) || !is_kept(&writer, &parts[i]))
            continue;
        struct payload_part part = parts[i];
        int error = drop(link, &writer, parts + dropped_from, i - dropped_from);
        if (!error)
            error = payload_move(true, link->file, &part, 1, false);
        discard_keep(&writer);
        /* The memory need not exist, nor the host hold a file so long. */
        bool failed = error == EFAULT || error == EFBIG;
        if (error && !failed)
            return error;
        dropped_from = failed ? i : i + 1;
    }
    return drop(link, &writer, parts + dropped_from, count - dropped_from);
}

/* Reading. */

struct checking {
    int fd;
    struct range lost;
    const char *path;
};

static bool check(struct range piece, void *context)
{
    const struct checking *checking = context;
    return discard_check_read(checking->fd, range_intersect(piece, checking->lost), checking->path);
}

static void clear_if_small(struct payload_part part)
{
    static const char zeros[DISCARD_LARGE];
    int64_t first = part.footprint->data.begin;
    if (range_length(part.footprint->data) < DISCARD_LARGE && !range_is_empty(part.data))
        buffer_unpack(part.buffer, (struct range){part.data.begin - first, part.data.end - first},
                      zeros);
}

static int read_kept(struct host_link *link, struct payload_part *parts, int count)
{
    int fd = host_file_descriptor(link->file), error = 0;
    struct range left = span_of_all(parts, count);
    struct range lost = discard_lost_part(&link->discard, fd, left);
    if (range_is_empty(lost))
        return payload_move(false, link->file, parts, count, false);
    for (int i = 0; i < count; i++) {
        each_piece(part_within(parts[i], lost), check, &(struct checking){fd, lost, link->name});
        clear_if_small(parts[i]);
    }
    g_autofree struct payload_part *within = g_new(struct payload_part, count);
    for (struct range kept; !error && !range_is_empty(kept = discard_next_kept(fd, left, lost));
         left.begin = parts->footprint->ordered ? kept.end : left.end) {
        for (int i = 0; i < count; i++)
            within[i] = part_within(parts[i], kept);
        error = payload_move(false, link->file, within, count, false);
    }
    return error;
}
