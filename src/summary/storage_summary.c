/* The summary's "file_systems": what each one moved, how busy it was, and where clients queued. */
#include "base/units.h"
#include "event/storage.h"
#include "models/storage/storage.h"
#include "summary/bookings.h"
#include "summary/layouts.h"
#include "summary/observer.h"

#include <inttypes.h>

enum { MOST_TARGETS_LISTED = 1024 };

struct target_use {
    int64_t read, written, unwritten, requests, seeks, revocations, flushed;
    struct ledger ledger;
    sim_time busy;
    double queued_seconds, revoking_seconds;
    int64_t most_buffered;
    bool filled;
};

struct server_use {
    struct mount_use *mount;
    int64_t threads;
    double busy_seconds; /* of all its threads together */
    struct ledger ledger;
};

struct folder_use {
    const char *path;
    int64_t waits;
    double waited_seconds;
};

/* All that is mounted at one place, such as every node's own disk. */
struct mount_use {
    const char *mount, *type, *zone;
    GArray *targets, *mdts; /* device numbers */
    struct layout_tally *layouts;
    int64_t files, metadata_requests, creates;
    double metadata_busy_seconds, metadata_queued_seconds;
    GHashTable *metadata_servers; /* host to struct server_use */
    GPtrArray *servers_in_order;  /* the same, so that sums repeat to the bit */
    GHashTable *folders;          /* path to struct folder_use, of those that calls waited for */
    const struct folder_use *contended; /* for which they waited longest */
};

static GArray *targets;   /* of struct target_use, by device number */
static GPtrArray *mounts; /* of struct mount_use, in order of first use */

static struct target_use *target_at(int device)
{
    if ((unsigned)device >= targets->len)
        g_array_set_size(targets, (unsigned)device + 1);
    return &g_array_index(targets, struct target_use, device);
}

static struct mount_use *find_mount(const char *mount)
{
    for (unsigned i = 0; i < mounts->len; i++)
        if (((struct mount_use *)mounts->pdata[i])->mount == mount)
            return mounts->pdata[i];
    return NULL;
}

static struct mount_use *mount_at(const char *mount)
{
    struct mount_use *use = find_mount(mount);
    if (!use) {
        use = g_new(struct mount_use, 1);
        *use = (struct mount_use){.mount = mount,
                                  .targets = g_array_new(FALSE, FALSE, sizeof(int)),
                                  .mdts = g_array_new(FALSE, FALSE, sizeof(int)),
                                  .layouts = layout_tally_new(),
                                  .metadata_servers = g_hash_table_new(NULL, NULL),
                                  .servers_in_order = g_ptr_array_new(),
                                  .folders = g_hash_table_new(NULL, NULL)};
        g_ptr_array_add(mounts, use);
    }
    return use;
}

/* A request's data has not reached the target, or left it, before the request is over. */
static void count_request(void *resource, const struct booking *request, sim_time until)
{
    struct target_use *target = resource;
    target->busy += booking_served(request, until);
    target->queued_seconds += time_to_seconds(booking_waited(request, until));
    if (request->end > until)
        return;
    *(request->write ? &target->written : &target->read) += request->bytes;
    target->requests++;
    target->seeks += request->seeks;
}

static void on_device_use(const struct device_use_event *event, void *context)
{
    (void)context;
    struct target_use *target = target_at(event->device);
    if (!target->ledger.first)
        mount_at(storage_device(event->device)->mount);
    struct booking request = {event->arrival, event->start, event->end,
                              event->bytes,   event->seeks, event->write};
    ledger_add(&target->ledger, request, count_request, target);
}

static void on_revoke(const struct lock_revoke_event *event, void *context)
{
    (void)context;
    struct target_use *target = target_at(event->device);
    target->revocations++;
    target->flushed += event->flushed;
    target->revoking_seconds += time_to_seconds(event->end - event->start);
}

static void on_buffer_level(const struct buffer_level_event *event, void *context)
{
    (void)context;
    struct target_use *target = target_at(event->device);
    target->most_buffered = MAX(target->most_buffered, event->bytes);
    target->filled |= event->full;
}

/* Here a write is a request that creates something. */
static void count_metadata(void *resource, const struct booking *request, sim_time until)
{
    struct server_use *server = resource;
    struct mount_use *use = server->mount;
    server->busy_seconds += time_to_seconds(booking_served(request, until));
    use->metadata_busy_seconds += time_to_seconds(booking_served(request, until));
    use->metadata_queued_seconds += time_to_seconds(booking_waited(request, until));
    use->metadata_requests += request->end <= until;
    use->creates += request->end <= until && request->write;
}

static void on_metadata_use(const struct metadata_use_event *event, void *context)
{
    (void)context;
    struct mount_use *use = mount_at(event->mount);
    struct server_use *server =
        g_hash_table_lookup(use->metadata_servers, GINT_TO_POINTER(event->host));
    if (!server) {
        server = g_new(struct server_use, 1);
        *server = (struct server_use){use, .threads = event->threads};
        g_hash_table_insert(use->metadata_servers, GINT_TO_POINTER(event->host), server);
        g_ptr_array_add(use->servers_in_order, server);
    }
    struct booking request = {event->arrival, event->start, event->end,
                              .write = event->op == METADATA_CREATE};
    ledger_add(&server->ledger, request, count_metadata, server);
}

static void on_folder_wait(const struct folder_wait_event *event, void *context)
{
    (void)context;
    struct mount_use *use = mount_at(event->mount);
    struct folder_use *folder = g_hash_table_lookup(use->folders, event->folder);
    if (!folder) {
        folder = g_new(struct folder_use, 1);
        *folder = (struct folder_use){.path = event->folder};
        g_hash_table_insert(use->folders, (char *)folder->path, folder);
    }
    folder->waits++;
    folder->waited_seconds += time_to_seconds(event->waited);
    if (!use->contended || folder->waited_seconds > use->contended->waited_seconds)
        use->contended = folder;
}

static void on_layout(const struct file_layout_event *event, void *context)
{
    (void)context;
    struct mount_use *use = mount_at(event->mount);
    use->files++;
    layout_tally_add(use->layouts, event);
}

static bool start(const struct run_description *run, GError **error)
{
    (void)run, (void)error;
    targets = g_array_new(FALSE, TRUE, sizeof(struct target_use));
    mounts = g_ptr_array_new();
    device_use_event_observe(on_device_use, NULL);
    lock_revoke_event_observe(on_revoke, NULL);
    buffer_level_event_observe(on_buffer_level, NULL);
    metadata_use_event_observe(on_metadata_use, NULL);
    folder_wait_event_observe(on_folder_wait, NULL);
    file_layout_event_observe(on_layout, NULL);
    return true;
}

static void add_to(struct target_use *sum, const struct target_use *target)
{
    sum->read += target->read;
    sum->written += target->written;
    sum->unwritten += target->unwritten;
    sum->requests += target->requests;
    sum->seeks += target->seeks;
    sum->revocations += target->revocations;
    sum->flushed += target->flushed;
    sum->queued_seconds += target->queued_seconds;
    sum->revoking_seconds += target->revoking_seconds;
    sum->most_buffered += target->most_buffered;
    sum->filled |= target->filled;
}

static void put_use(JsonObject *json, const struct target_use *use)
{
    json_object_set_int_member(json, "bytes_read", use->read);
    json_object_set_int_member(json, "bytes_written", use->written);
    json_object_set_int_member(json, "unwritten_bytes", use->unwritten);
    json_object_set_int_member(json, "requests", use->requests);
    json_object_set_int_member(json, "seeks", use->seeks);
    json_object_set_double_member(json, "queued_seconds", use->queued_seconds);
    json_object_set_int_member(json, "lock_revocations", use->revocations);
    json_object_set_int_member(json, "lock_flushed_bytes", use->flushed);
    json_object_set_double_member(json, "lock_revoking_seconds", use->revoking_seconds);
    if (use->most_buffered > 0) {
        json_object_set_int_member(json, "most_buffered_bytes", use->most_buffered);
        json_object_set_boolean_member(json, "buffer_filled", use->filled);
    }
}

static JsonArray *targets_as_json(const struct mount_use *use)
{
    JsonArray *list = json_array_new();
    for (unsigned i = 0; i < MIN(use->targets->len, MOST_TARGETS_LISTED); i++) {
        int device = g_array_index(use->targets, int, i);
        JsonObject *json = json_object_new();
        json_object_set_string_member(json, "name", storage_device(device)->name);
        json_object_set_double_member(json, "busy_seconds",
                                      time_to_seconds(target_at(device)->busy));
        put_use(json, target_at(device));
        json_array_add_object_element(list, json);
    }
    return list;
}

static void put_metadata(JsonObject *json, const struct mount_use *use, sim_time predicted)
{
    json_object_set_int_member(json, "metadata_requests", use->metadata_requests);
    json_object_set_int_member(json, "metadata_creates", use->creates);
    json_object_set_double_member(json, "metadata_busy_seconds", use->metadata_busy_seconds);
    json_object_set_double_member(json, "metadata_queued_seconds", use->metadata_queued_seconds);
    double busiest = 0;
    for (unsigned i = 0; predicted > 0 && i < use->servers_in_order->len; i++) {
        const struct server_use *server = use->servers_in_order->pdata[i];
        busiest = MAX(busiest,
                      server->busy_seconds / (double)server->threads / time_to_seconds(predicted));
    }
    json_object_set_double_member(json, "busiest_metadata_fraction", busiest);
    if (!use->contended)
        return;
    JsonObject *folder = json_object_new();
    g_autofree char *path = g_utf8_make_valid(use->contended->path, -1);
    json_object_set_string_member(folder, "path", path);
    json_object_set_int_member(folder, "waits", use->contended->waits);
    json_object_set_double_member(folder, "waited_seconds", use->contended->waited_seconds);
    json_object_set_object_member(json, "contended_folder", folder);
}

/* The data of files that begin on a metadata server. */
static void report_mdts(const struct mount_use *use, JsonObject *json, GString *text)
{
    struct target_use sum = {0};
    for (unsigned i = 0; i < use->mdts->len; i++)
        add_to(&sum, target_at(g_array_index(use->mdts, int, i)));
    JsonObject *own = json_object_new();
    put_use(own, &sum);
    json_object_set_object_member(json, "data_on_mdt", own);
    if (sum.requests > 0)
        g_string_append_printf(
            text, "  storage: %s (%s) wrote %s and read %s on its metadata server%s\n", use->mount,
            use->type, units_format((double)sum.written, UNIT_SIZE).text,
            units_format((double)sum.read, UNIT_SIZE).text, use->mdts->len == 1 ? "" : "s");
}

static JsonObject *report(const struct mount_use *use, struct run_result *result)
{
    struct target_use sum = {0};
    int used = 0, involved = 0;
    double busiest = 0;
    for (unsigned i = 0; i < use->targets->len; i++) {
        const struct target_use *target = target_at(g_array_index(use->targets, int, i));
        add_to(&sum, target);
        bool worked = target->requests > 0 || target->busy > 0;
        used += worked;
        involved += worked || target->unwritten > 0;
        if (target->busy > 0)
            busiest = MAX(busiest, (double)target->busy / (double)result->predicted);
    }
    JsonObject *json = json_object_new();
    json_object_set_string_member(json, "mount", use->mount);
    json_object_set_string_member(json, "type", use->type);
    if (use->zone)
        json_object_set_string_member(json, "zone", use->zone);
    json_object_set_int_member(json, "targets", use->targets->len);
    json_object_set_int_member(json, "targets_used", used);
    json_object_set_int_member(json, "targets_involved", involved);
    json_object_set_double_member(json, "busiest_target_fraction", busiest);
    json_object_set_int_member(json, "files", use->files);
    put_use(json, &sum);
    put_metadata(json, use, result->predicted);
    json_object_set_array_member(json, "target_list", targets_as_json(use));
    json_object_set_array_member(json, "layouts", layout_tally_as_json(use->layouts));
    if (use->mdts->len > 0)
        report_mdts(use, json, result->text);
    if (used == 0)
        return json;
    g_string_append_printf(result->text,
                           "  storage: %s (%s) wrote %s and read %s on %d of %u targets, the "
                           "busiest %.0f%% of the time",
                           use->mount, use->type, units_format((double)sum.written, UNIT_SIZE).text,
                           units_format((double)sum.read, UNIT_SIZE).text, used, use->targets->len,
                           100 * busiest);
    if (sum.revocations > 0)
        g_string_append_printf(result->text, "; %" PRId64 " locks revoked", sum.revocations);
    g_string_append(result->text, sum.filled ? "; it filled up\n" : "\n");
    return json;
}

static void close_ledgers(void)
{
    for (int device = 0; device < (int)targets->len; device++)
        ledger_close(&target_at(device)->ledger, count_request, target_at(device));
    for (unsigned i = 0; i < mounts->len; i++) {
        struct mount_use *use = mounts->pdata[i];
        for (unsigned n = 0; n < use->servers_in_order->len; n++) {
            struct server_use *server = use->servers_in_order->pdata[n];
            ledger_close(&server->ledger, count_metadata, server);
        }
    }
}

static bool finish(const struct run_description *run, struct run_result *result, GError **error)
{
    (void)run, (void)error;
    close_ledgers();
    struct storage_backlog backlog = result->durability.backlog;
    for (int device = 0; device < (int)backlog.cached_for->len; device++)
        if ((target_at(device)->unwritten = g_array_index(backlog.cached_for, int64_t, device)))
            mount_at(storage_device(device)->mount);
    for (int device = 0; device < storage_device_count(); device++) {
        struct mount_use *use = find_mount(storage_device(device)->mount);
        if (use) {
            use->type = storage_device(device)->type;
            use->zone = storage_device(device)->zone;
            g_array_append_val(storage_device(device)->is_mdt ? use->mdts : use->targets, device);
        }
    }
    JsonArray *list = json_array_new();
    for (unsigned i = 0; i < mounts->len; i++)
        json_array_add_object_element(list, report(mounts->pdata[i], result));
    json_object_set_array_member(result->summary, "file_systems", list);
    return true;
}

OBSERVER(storage, 30, start, finish);
