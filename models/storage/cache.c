#include "models/storage/cache.h"

enum { LEAST_WINDOW = 64 * 1024 };

struct reader {
    int64_t next;      /* where a sequential read would begin */
    int64_t window;    /* how far to stay ahead */
    int64_t ahead_end; /* how far it has asked for */
};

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

static void fetched(struct rpc *rpc)
{
    page_cache_receive(rpc->owner);
}

/* Adds the gap to the request for its neighbour at `offset`, if that is still queued and has room.
 */
static bool join_request(struct stream *stream, struct range gap, int64_t offset)
{
    struct segment *segment =
        range_map_first_overlap(&stream->cached, (struct range){offset, offset + 1});
    if (!segment || !segment->fetching || !segment->fetching->turn)
        return false;
    struct range both = range_hull(segment->range, gap);
    if (range_length(both) > stream->view->file->volume->settings->fs_rpc_size)
        return false;
    segment->range = both;
    segment->unread += range_length(gap);
    struct device_request *request = &segment->fetching->request.io;
    request->begin = both.begin;
    request->end = both.end;
    request->bytes = range_length(both);
    return true;
}

static struct rpc *request_for(struct stream *stream, struct range gap)
{
    struct rpc *rpc = rpc_new(stream, STORAGE_READ, gap, fetched, NULL);
    rpc->owner = page_cache_expect(&stream->view->client->cache, &stream->cached, gap, rpc);
    return rpc;
}

void cache_adopt_request(struct stream *stream, struct range gap, struct booked_request booked)
{
    rpc_adopt(request_for(stream, gap), booked);
}

static void fetch_gap(struct stream *stream, struct range gap)
{
    if (stream->view->file->volume->type->gathers_reads &&
        (join_request(stream, gap, gap.begin - 1) ||
         (gap.end < INT64_MAX && join_request(stream, gap, gap.end))))
        return;
    rpc_submit(request_for(stream, gap));
}

static void fetch(struct stream *stream, struct range range)
{
    int64_t rpc_size = stream->view->file->volume->settings->fs_rpc_size;
    for (struct range gap; !range_is_empty(gap = page_cache_first_gap(&stream->cached, range));
         range.begin = gap.end) {
        gap.end = gap.begin + MIN(range_length(gap), rpc_size);
        fetch_gap(stream, gap);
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

static void await(struct segment *segment, struct callback ready)
{
    if (segment->fetching)
        wait_list_wait(&segment->waiting, CAUSE_STORAGE, ready);
    else
        callback_run(ready);
}

void cache_await(struct stream *stream, struct range range, struct cached_piece *piece,
                 struct callback ready)
{
    struct range first_byte = {range.begin, range.begin + 1};
    struct segment *segment = range_map_first_overlap(&stream->cached, first_byte);
    if (!segment) {
        fetch(stream, range);
        segment = range_map_first_overlap(&stream->cached, first_byte);
    }
    piece->bytes = MIN(segment->range.end, range.end) - range.begin;
    piece->is_new = segment->unread > 0;
    segment->unread -= MIN(segment->unread, piece->bytes);
    await(segment, ready);
}

void cache_await_page(struct stream *stream, struct range page, struct callback ready)
{
    if (!range_map_first_overlap(&stream->cached, page))
        fetch(stream, page);
    await(range_map_first_overlap(&stream->cached, page), ready);
}

void cache_keep(struct stream *stream, struct range range)
{
    page_cache_keep(&stream->view->client->cache, &stream->cached, range);
}

static void forget(struct stream *stream, struct range in_file)
{
    if (stream)
        page_cache_forget(&stream->cached, stream_range(stream, in_file));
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
