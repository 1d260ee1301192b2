#include "models/storage/server.h"

#include "models/storage/backlog.h"
#include "models/storage/drain.h"
#include "models/storage/residence.h"

/* A write that the server has confirmed, and the target has yet to do. */
struct held_write {
    struct device *device;
    int64_t bytes;
};

static struct pool held_writes = POOL_OF(struct held_write);

static callback_function fill_pages, write_in, written, read_in, was_read;

static const struct settings *settings_of(const struct server_request *request)
{
    return request->object->device->settings;
}

static bool drains(const struct server_request *request)
{
    return request->object->device->volume->filesystem->drain_to;
}

static struct range hull_of(const struct server_request *request)
{
    return (struct range){request->io.begin, request->io.end};
}

void server_request_add_partial_page(struct server_request *request, int64_t offset)
{
    int64_t page = offset - offset % PAGE_BYTES;
    if (request->partial_page_count == 0 || request->partial_pages[0] != page)
        request->partial_pages[request->partial_page_count++] = page;
}

void server_serve(struct server_request *request)
{
    struct file_object *object = request->object;
    if (request->io.op == STORAGE_WRITE && drains(request))
        drain_reserve(object->device, request->io.bytes, CALLBACK(fill_pages, request));
    else if (request->io.op == STORAGE_WRITE)
        fill_pages(request);
    else if (object->residence)
        residence_await(object, hull_of(request), CALLBACK(read_in, request));
    else
        read_in(request);
}

static void keep(struct file_object *object, struct range range)
{
    page_cache_keep(&object->device->cache, &object->kept, range);
}

/* The target reads from the first byte that the server lacks. */
static void read_in(void *arg)
{
    struct server_request *request = arg;
    struct range gap = page_cache_first_gap(&request->object->kept, hull_of(request));
    if (range_is_empty(gap)) {
        engine_after(settings_of(request)->fs_target_latency, CAUSE_STORAGE, request->served);
        return;
    }
    struct device_request rest = request->io;
    rest.begin = gap.begin;
    rest.bytes = rest.end - rest.begin;
    request->confirmed_at =
        device_book(request->object->device, &rest) + settings_of(request)->fs_target_latency;
    engine_at(request->confirmed_at, CAUSE_STORAGE, CALLBACK(was_read, request));
}

static void was_read(void *arg)
{
    struct server_request *request = arg;
    keep(request->object, hull_of(request));
    callback_run(request->served);
}

static void fill_pages(void *arg)
{
    struct server_request *request = arg;
    struct file_object *object = request->object;
    sim_time filled = 0;
    for (int i = 0; i < request->partial_page_count; i++) {
        struct range page = {request->partial_pages[i], request->partial_pages[i] + PAGE_BYTES};
        if (page.begin >= object->stored || range_map_first_overlap(&object->kept, page))
            continue;
        struct device_request read = {STORAGE_READ, object, page.begin,        page.end,
                                      PAGE_BYTES,   1,      request->io.client};
        filled = device_book(object->device, &read) + settings_of(request)->fs_target_latency;
    }
    if (filled > 0)
        engine_at(filled, CAUSE_STORAGE, CALLBACK(write_in, request));
    else
        write_in(request);
}

static void stop_holding(void *arg)
{
    struct held_write held = *(struct held_write *)arg;
    pool_give(&held_writes, arg);
    held.device->cached -= held.bytes;
    backlog_leave(BACKLOG_ASKED, held.bytes);
}

void server_hold_until(struct device *device, int64_t bytes, sim_time end)
{
    struct held_write *held = pool_take(&held_writes);
    *held = (struct held_write){device, bytes};
    device->cached += bytes;
    backlog_enter(BACKLOG_ASKED, bytes);
    engine_at(end, CAUSE_STORAGE, CALLBACK(stop_holding, held));
}

/* A server that may hold unwritten data replies once the target is within that much of it. */
static void write_in(void *arg)
{
    struct server_request *request = arg;
    struct file_object *object = request->object;
    struct device *device = object->device;
    const struct settings *settings = settings_of(request);
    sim_time reply = device_book(device, &request->io);
    request->written_at = reply;
    if (settings->fs_target_dirty_limit > 0 && !request->commits && !drains(request))
        reply = MAX(engine_now(),
                    reply - time_for_bytes(settings->fs_target_dirty_limit,
                                           device->facts.write_bandwidth * device->speed));
    request->confirmed_at = reply + settings->fs_target_latency;
    engine_at(request->confirmed_at, CAUSE_STORAGE, CALLBACK(written, request));
}

void server_note_written(const struct server_request *request)
{
    struct file_object *object = request->object;
    object->stored = MAX(object->stored, request->io.end);
    object->written_at = MAX(object->written_at, request->written_at);
}

static void written(void *arg)
{
    struct server_request *request = arg;
    struct file_object *object = request->object;
    server_note_written(request);
    if (!request->runs)
        keep(object, hull_of(request));
    for (const struct run *run = request->runs; run; run = run->next)
        keep(object, run->range);
    if (request->written_at > engine_now())
        server_hold_until(object->device, request->io.bytes, request->written_at);
    if (drains(request))
        drain_add(object, &request->io);
    if (request->commits)
        engine_at(device_commit_end(object->device, request->written_at), CAUSE_STORAGE,
                  request->served);
    else
        callback_run(request->served);
}

void server_commit(struct file_object *object, enum cause cause, struct callback done)
{
    sim_time end =
        object->written_at > 0 ? device_commit_end(object->device, object->written_at) : 0;
    if (end > engine_now())
        engine_at(end, cause, done);
    else
        callback_run(done);
}

void server_truncate(struct file_object *object, int64_t size)
{
    object->stored = MIN(object->stored, size);
    page_cache_forget(&object->kept, (struct range){size, INT64_MAX});
}
