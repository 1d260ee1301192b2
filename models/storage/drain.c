#include "models/storage/drain.h"

#include "base/message.h"
#include "event/storage.h"
#include "models/storage/access.h"
#include "models/storage/backlog.h"

struct drain {
    struct device *device;
    struct storage_file *copy; /* striped over all of the other file system, and appended to */
    int64_t held;              /* reserved and not yet drained */
    int64_t written, started;  /* since the run began */
    int in_flight;
    sim_time free_at;
    GQueue waiting; /* of struct reservation */
};

struct reservation {
    struct waiter waiter;
    int64_t bytes;
};

struct drain_step {
    struct drain *drain;
    struct range range;
};

static struct pool reservations = POOL_OF(struct reservation);
static struct pool steps = POOL_OF(struct drain_step);

static void start_steps(struct drain *drain);

static struct drain *drain_of(struct device *device)
{
    if (!device->drain) {
        struct volume *behind = device->volume->filesystem->drain_to->volume;
        g_autofree char *path = g_strdup_printf("(drained from %s)", device->facts.name);
        device->drain = g_new0(struct drain, 1);
        device->drain->device = device;
        device->drain->copy =
            file_get(behind, path, &(struct storage_open){.create = true, .stripe_count = -1});
    }
    return device->drain;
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
        drain->waiting.length > 0, engine_now()});
}

void drain_reserve(struct device *device, int64_t bytes, struct callback admitted)
{
    struct drain *drain = drain_of(device);
    if (!drain->waiting.head && has_room(drain, bytes)) {
        drain->held += bytes;
        callback_run(admitted);
    } else {
        struct reservation *reservation = pool_take(&reservations);
        reservation->bytes = bytes;
        waiter_park(&drain->waiting, &reservation->waiter, admitted);
    }
    report_level(drain);
}

static void step_written(void *arg)
{
    struct drain_step *step = arg;
    struct drain *drain = step->drain;
    drain->held -= range_length(step->range);
    backlog_leave(BACKLOG_BUFFERED, range_length(step->range));
    drain->in_flight--;
    pool_give(&steps, step);
    for (struct reservation *first;
         (first = g_queue_peek_head(&drain->waiting)) && has_room(drain, first->bytes);) {
        drain->held += first->bytes;
        waiter_wake(&drain->waiting, &first->waiter, CAUSE_STORAGE);
        pool_give(&reservations, first);
    }
    report_level(drain);
    start_steps(drain);
}

static void step_read(void *arg)
{
    struct drain_step *step = arg;
    const struct device *device = step->drain->device;
    if (!storage_access_start(step->drain->copy, device->place, STORAGE_WRITE, step->range,
                              ACCESS_DIRECT | ACCESS_UNLISTED, CALLBACK(step_written, step)))
        message_fatal("%s cannot drain, since %s is full; raise its fs.target_capacity",
                      device->facts.name, device->volume->filesystem->drain_to->mount);
}

static void step_due(void *arg)
{
    struct drain_step *step = arg;
    struct device *device = step->drain->device;
    struct device_request read = {STORAGE_READ,
                                  step->drain,
                                  step->range.begin,
                                  step->range.end,
                                  range_length(step->range),
                                  1,
                                  device->place.host};
    device_serve(device, &read, CALLBACK(step_read, step));
}

static void start_steps(struct drain *drain)
{
    const struct settings *settings = drain->device->volume->settings;
    while (drain->started < drain->written && drain->in_flight < settings->fs_rpcs_in_flight) {
        int64_t bytes = MIN(drain->written - drain->started, settings->fs_rpc_size);
        struct drain_step *step = pool_take(&steps);
        *step = (struct drain_step){drain, {drain->started, drain->started + bytes}};
        drain->started += bytes;
        drain->in_flight++;
        book_turn(&drain->free_at, time_for_bytes(bytes, settings->fs_drain_bandwidth));
        engine_at(drain->free_at, CAUSE_STORAGE, CALLBACK(step_due, step));
    }
}

void drain_add(struct device *device, int64_t bytes)
{
    backlog_enter(BACKLOG_BUFFERED, bytes);
    device->drain->written += bytes;
    start_steps(device->drain);
}
