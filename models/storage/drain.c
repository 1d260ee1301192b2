#include "models/storage/drain.h"

#include "base/message.h"
#include "event/storage.h"
#include "models/storage/backlog.h"

struct drain {
    struct device *device;
    struct storage_file *copy;     /* striped over all of the other file system, and appended to */
    struct storage_file *original; /* likewise, and read in order */
    int64_t fetched;
    int64_t held;                  /* reserved and not yet drained */
    int64_t written, started;      /* since the run began */
    GQueue parcels;                /* what lies between the two, oldest first */
    struct file_object of_no_file; /* for parcels that were handed over without theirs */
    int in_flight;
    int64_t reading; /* the bytes of those that have not left the target */
    sim_time free_at;
    struct wait_list waiting; /* each for an amount of bytes */
};

/* What one request has written, as far as it has not begun to drain. */
struct parcel {
    struct file_object *object;
    int64_t lowest, bytes;
    GList in_drain, in_object;
};

/* A piece on its way to the file system behind, or back from it. */
struct drain_step {
    struct drain *drain;
    struct range range;
    struct callback stored; /* of a fetch */
};

static struct pool steps = POOL_OF(struct drain_step), parcels = POOL_OF(struct parcel);

static void start_steps(struct drain *drain);

static struct drain *drain_of(struct device *device)
{
    if (!device->drain) {
        device->drain = g_new0(struct drain, 1);
        device->drain->device = device;
    }
    return device->drain;
}

static struct storage_file *file_behind(const struct device *device, const char *purpose)
{
    g_autofree char *path = g_strdup_printf("(%s %s)", purpose, device->facts.name);
    return file_get(device->volume->filesystem->drain_to->volume, path,
                    &(struct storage_open){.create = true, .stripe_count = -1});
}

static bool has_room(const struct drain *drain, int64_t bytes)
{
    int64_t capacity = drain->device->volume->settings->fs_target_capacity;
    return capacity == 0 || drain->held == 0 || drain->held + bytes <= capacity;
}

static void report_level(const struct drain *drain)
{
    buffer_level_event_emit(&(struct buffer_level_event){
        drain->device->id, drain->held, drain->device->volume->settings->fs_target_capacity,
        wait_list_first(&drain->waiting) != NULL, engine_now()});
}

static struct drain *drain_for_writes(struct device *device)
{
    struct drain *drain = drain_of(device);
    if (!drain->copy)
        drain->copy = file_behind(device, "drained from");
    return drain;
}

void drain_reserve(struct device *device, int64_t bytes, struct callback admitted)
{
    struct drain *drain = drain_for_writes(device);
    if (!wait_list_first(&drain->waiting) && has_room(drain, bytes)) {
        drain->held += bytes;
        callback_run(admitted);
    } else {
        wait_list_wait(&drain->waiting, CAUSE_STORAGE, admitted)->amount = bytes;
    }
    report_level(drain);
}

static void free_room(struct drain *drain, int64_t bytes)
{
    drain->held -= bytes;
    backlog_leave(BACKLOG_BUFFERED, bytes);
    for (struct waiter *first;
         (first = wait_list_first(&drain->waiting)) && has_room(drain, first->amount);) {
        drain->held += first->amount;
        waiter_wake(first);
    }
    report_level(drain);
}

static void step_written(void *arg)
{
    struct drain_step *step = arg;
    struct drain *drain = step->drain;
    drain->in_flight--;
    free_room(drain, range_length(step->range));
    pool_give(&steps, step);
    start_steps(drain);
}

static void step_read(void *arg)
{
    struct drain_step *step = arg;
    const struct device *device = step->drain->device;
    step->drain->reading -= range_length(step->range);
    if (!storage_access(step->drain->copy, device->place, STORAGE_WRITE, step->range,
                        STORAGE_DIRECT | STORAGE_UNLISTED, CALLBACK(step_written, step)))
        message_fatal("%s cannot drain, since %s is full; raise its fs.target_capacity",
                      device->facts.name, device->volume->filesystem->drain_to->mount);
}

/* The target's own side of a copy. */
static void serve_own(struct drain *drain, enum storage_op op, struct range range,
                      struct callback done)
{
    struct device_request request = {op,
                                     op == STORAGE_READ ? drain->copy : drain->original,
                                     range.begin,
                                     range.end,
                                     range_length(range),
                                     1,
                                     drain->device->place.host};
    device_serve(drain->device, &request, done);
}

static void step_due(void *arg)
{
    struct drain_step *step = arg;
    serve_own(step->drain, STORAGE_READ, step->range, CALLBACK(step_read, step));
}

static void forget_parcel(struct drain *drain, struct parcel *parcel)
{
    g_queue_unlink(&drain->parcels, &parcel->in_drain);
    g_queue_unlink(&parcel->object->undrained, &parcel->in_object);
    pool_give(&parcels, parcel);
}

static void take_oldest(struct drain *drain, int64_t bytes)
{
    while (bytes > 0) {
        struct parcel *oldest = drain->parcels.head->data;
        int64_t taken = MIN(bytes, oldest->bytes);
        bytes -= taken;
        if ((oldest->bytes -= taken) == 0)
            forget_parcel(drain, oldest);
    }
}

static void start_steps(struct drain *drain)
{
    const struct settings *settings = drain->device->volume->settings;
    while (drain->started < drain->written && drain->in_flight < settings->fs_rpcs_in_flight) {
        int64_t bytes = MIN(drain->written - drain->started, settings->fs_rpc_size);
        struct drain_step *step = pool_take(&steps);
        *step = (struct drain_step){drain, {drain->started, drain->started + bytes}, NO_CALLBACK};
        drain->started += bytes;
        take_oldest(drain, bytes);
        drain->in_flight++;
        drain->reading += bytes;
        book_turn(&drain->free_at, time_for_bytes(bytes, settings->fs_drain_bandwidth));
        engine_at(drain->free_at, CAUSE_STORAGE, CALLBACK(step_due, step));
    }
}

static void add_parcel(struct drain *drain, struct undrained part)
{
    struct parcel *parcel = pool_take(&parcels);
    *parcel =
        (struct parcel){part.object, part.lowest, part.bytes, {.data = parcel}, {.data = parcel}};
    g_queue_push_tail_link(&drain->parcels, &parcel->in_drain);
    g_queue_push_tail_link(&part.object->undrained, &parcel->in_object);
    backlog_enter(BACKLOG_BUFFERED, part.bytes);
    drain->written += part.bytes;
    start_steps(drain);
}

void drain_add(struct file_object *object, const struct device_request *request)
{
    add_parcel(object->device->drain, (struct undrained){object, request->begin, request->bytes});
}

GArray *drain_undrained(const struct device *device)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct undrained));
    const struct drain *drain = device->drain;
    if (drain && drain->reading > 0)
        g_array_append_vals(parts, &(struct undrained){.bytes = drain->reading}, 1);
    for (const GList *link = drain ? drain->parcels.head : NULL; link; link = link->next) {
        const struct parcel *parcel = link->data;
        struct undrained part = {parcel->object, parcel->lowest, parcel->bytes};
        g_array_append_val(parts, part);
    }
    return parts;
}

void drain_adopt(struct device *device, struct undrained part)
{
    struct drain *drain = drain_for_writes(device);
    drain->held += part.bytes;
    part.object = part.object ? part.object : &drain->of_no_file;
    add_parcel(drain, part);
    report_level(drain);
}

void drain_truncate(struct file_object *object, int64_t size)
{
    struct drain *drain = object->device->drain;
    int64_t bytes = 0;
    for (GList *link = object->undrained.head, *next; link; link = next) {
        struct parcel *parcel = link->data;
        next = link->next;
        if (parcel->lowest >= size) {
            bytes += parcel->bytes;
            forget_parcel(drain, parcel);
        }
    }
    if (bytes == 0)
        return;
    drain->written -= bytes;
    free_room(drain, bytes);
}

int64_t drain_held(const struct device *device)
{
    return device->drain ? device->drain->held : 0;
}

static void store_fetched(void *arg)
{
    struct drain_step *fetch = arg;
    serve_own(fetch->drain, STORAGE_WRITE, fetch->range, fetch->stored);
    pool_give(&steps, fetch);
}

void drain_fetch(struct device *device, int64_t bytes, struct callback stored)
{
    struct drain *drain = drain_of(device);
    if (!drain->original)
        drain->original = file_behind(device, "fetched by");
    struct drain_step *fetch = pool_take(&steps);
    *fetch = (struct drain_step){drain, {drain->fetched, drain->fetched + bytes}, stored};
    drain->fetched += bytes;
    file_set_size(drain->original->name, drain->fetched);
    storage_access(drain->original, device->place, STORAGE_READ, fetch->range,
                   STORAGE_DIRECT | STORAGE_UNLISTED, CALLBACK(store_fetched, fetch));
}
