#include "models/storage/cache.h"

#include "models/storage/rpc.h"

enum {
    LEAST_CHARGE = 64 * 1024, /* bounds the number of segments */
    LEAST_WINDOW = 64 * 1024,
    SEGMENTS_PER_CACHE = 64, /* written data is kept, and dropped, in pieces this much smaller */
};

struct segment {
    struct range range;
    struct stream *stream;
    bool fetching;
    struct wait_list waiting;
    GList in_client;
};

struct reader {
    int64_t next;      /* where a sequential read would begin */
    int64_t window;    /* how far to stay ahead */
    int64_t ahead_end; /* how far it has asked for */
};

static struct pool segments = POOL_OF(struct segment);

struct range cache_read_ahead(struct file_view *view, int rank, struct range read)
{
    const struct settings *settings = view->file->volume->settings;
    int64_t most = MIN(settings->fs_read_ahead, settings->fs_read_cache / 2);
    if (!view->readers)
        view->readers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct reader *reader = g_hash_table_lookup(view->readers, GINT_TO_POINTER(rank));
    if (!reader)
        g_hash_table_insert(view->readers, GINT_TO_POINTER(rank),
                            reader = g_new0(struct reader, 1));
    struct range ahead = {read.end, read.end};
    if (read.begin != reader->next) {
        *reader = (struct reader){.ahead_end = read.end};
    } else if (reader->ahead_end - read.end <= reader->window / 2) {
        int64_t half = MAX(MAX(reader->window, range_length(read)), LEAST_WINDOW / 2);
        reader->window = half > most / 2 ? most : 2 * half;
        ahead.begin = MAX(reader->ahead_end, read.end);
        ahead.end = read.end + MIN(reader->window, view->file->name->size - read.end);
        reader->ahead_end = ahead.end;
    }
    reader->next = read.end;
    return ahead;
}

void cache_end_reading(struct file_view *view, int rank)
{
    if (!view->readers)
        return;
    g_hash_table_remove(view->readers, GINT_TO_POINTER(rank));
    if (g_hash_table_size(view->readers) == 0)
        g_hash_table_destroy(g_steal_pointer(&view->readers));
}

static int64_t charge_of(const struct segment *segment)
{
    return MAX(range_length(segment->range), LEAST_CHARGE);
}

static void leave_client(struct segment *segment)
{
    struct client *client = segment->stream->view->client;
    g_queue_unlink(&client->cached, &segment->in_client);
    client->cached_bytes -= charge_of(segment);
}

static void drop(struct segment *segment)
{
    leave_client(segment);
    range_map_remove(&segment->stream->cached, segment);
    pool_give(&segments, segment);
}

/* May drop the segment itself. */
static void enter_client(struct segment *segment)
{
    struct client *client = segment->stream->view->client;
    g_queue_push_tail_link(&client->cached, &segment->in_client);
    client->cached_bytes += charge_of(segment);
    while (client->cached_bytes > client->volume->settings->fs_read_cache)
        drop(client->cached.head->data);
}

static struct segment *segment_new(struct stream *stream, struct range range, bool fetching)
{
    struct segment *segment = pool_take(&segments);
    *segment = (struct segment){range, stream, fetching, .in_client.data = segment};
    range_map_insert(&stream->cached, segment);
    return segment;
}

/* The first part of `range` that no segment covers. */
static struct range first_gap(const struct stream *stream, struct range range)
{
    const struct segment *segment;
    while ((segment = range_map_first_overlap(&stream->cached, range)) &&
           segment->range.begin <= range.begin)
        range.begin = segment->range.end;
    return (struct range){range.begin, segment ? segment->range.begin : range.end};
}

static void fetched(struct rpc *rpc)
{
    struct segment *segment = rpc->owner;
    segment->fetching = false;
    wait_list_broadcast(&segment->waiting);
    enter_client(segment);
}

static void fetch(struct stream *stream, struct range range)
{
    int64_t rpc_size = stream->view->file->volume->settings->fs_rpc_size;
    for (struct range gap; !range_is_empty(gap = first_gap(stream, range)); range.begin = gap.end) {
        gap.end = gap.begin + MIN(range_length(gap), rpc_size);
        rpc_submit(rpc_new(stream, STORAGE_READ, gap, fetched, segment_new(stream, gap, true)));
    }
}

void cache_fetch(struct file_view *view, struct range range)
{
    const struct storage_layout *layout = &view->file->layout;
    int objects = range_is_empty(range) ? 0 : layout_objects_touched(layout, range);
    for (int n = 0; n < objects; n++) {
        int object = layout_nth_object(layout, range, n);
        fetch(stream_of(view, object), layout_range_in(layout, object, range));
    }
}

void cache_await(struct stream *stream, struct range range, int64_t *bytes, struct callback ready)
{
    struct range first_byte = {range.begin, range.begin + 1};
    struct segment *segment = range_map_first_overlap(&stream->cached, first_byte);
    if (!segment) {
        fetch(stream, range);
        segment = range_map_first_overlap(&stream->cached, first_byte);
    }
    *bytes = MIN(segment->range.end, range.end) - range.begin;
    if (segment->fetching)
        wait_list_wait(&segment->waiting, CAUSE_STORAGE, ready);
    else
        callback_run(ready);
}

void cache_keep(struct stream *stream, struct range range)
{
    int64_t longest = stream->view->file->volume->settings->fs_read_cache / SEGMENTS_PER_CACHE;
    for (struct range gap; !range_is_empty(gap = first_gap(stream, range)); range.begin = gap.end) {
        struct segment *last = range_map_last_beginning_before(&stream->cached, gap.begin);
        if (last && last->range.end == gap.begin && !last->fetching &&
            range_length(last->range) < longest) {
            leave_client(last);
            last->range.end = gap.end;
            enter_client(last);
        } else {
            enter_client(segment_new(stream, gap, false));
        }
    }
}

static void forget(struct stream *stream, struct range in_file)
{
    if (!stream)
        return;
    struct range range = layout_range_in(&stream->view->file->layout, stream->object, in_file);
    for (struct segment *segment; (segment = range_map_first_overlap(&stream->cached, range));) {
        range.begin = segment->range.end;
        if (!segment->fetching)
            drop(segment);
    }
}

void cache_forget(struct file_view *view, int object, struct range range)
{
    if (object != ALL_OBJECTS)
        forget(view->streams[object], range);
    else
        for (int i = 0; i < layout_object_count(&view->file->layout); i++)
            forget(view->streams[i], range);
}

void cache_revalidate(struct file_view *view)
{
    if (view->writes_seen != view->file->writes_started)
        cache_forget(view, ALL_OBJECTS, (struct range){0, INT64_MAX});
    view->writes_seen = view->file->writes_started;
}
