#include "event/storage.h"
#include "models/storage/sharing.h"
#include "models/storage/volume.h"

#include <math.h>

enum { REMEMBERED_REQUESTS = 1024 };

/* A journal commits this often unasked, as ext4's does. */
#define COMMIT_INTERVAL (5 * TIME_SECOND)

struct recent_clients {
    int clients[REMEMBERED_REQUESTS];
    uint64_t requests;
    GHashTable *counts; /* host to how often it is among `clients` */
};

/* A target's queue as the last simulation to use it has left it, on the clock of them all. */
struct shared_queue {
    int user;
    sim_time free_at, next_stall;
};

static GPtrArray *devices;

int storage_device_count(void)
{
    return devices ? (int)devices->len : 0;
}

const struct device *device_at(int id)
{
    return devices->pdata[id];
}

const struct storage_device *storage_device(int device)
{
    return &device_at(device)->facts;
}

static char *name_of(const struct filesystem *filesystem, int target, int host)
{
    if (target >= filesystem->settings.fs_targets)
        return g_strdup_printf("%s-mdt-%d", filesystem->name,
                               target - (int)filesystem->settings.fs_targets);
    if (filesystem->type->per_node)
        return g_strdup_printf("%s-node-%d-target-%d", filesystem->name, host, target);
    if (filesystem->disk_host >= 0 && target == 0)
        return g_strdup(filesystem->name);
    return g_strdup_printf("%s-target-%d", filesystem->name, target);
}

void device_init(struct device *device, struct volume *volume, const struct settings *settings,
                 struct place server)
{
    if (!devices)
        devices = g_ptr_array_new();
    const struct filesystem *filesystem = volume->filesystem;
    int target = (int)(device - volume->targets);
    bool is_mdt = target >= volume->target_count;
    *device = (struct device){
        .facts = {name_of(filesystem, target, server.host), filesystem->mount, volume->type->name,
                  settings->fs_target_read_bandwidth, settings->fs_target_bandwidth,
                  filesystem->zone, is_mdt},
        .id = (int)devices->len,
        .volume = volume,
        .settings = settings,
        .place = server,
        .speed = is_mdt ? 1 - settings->fs_background_load : filesystem->target_speeds[target],
        .cache.limit = settings->fs_target_cache,
    };
    g_ptr_array_add(devices, device);
}

static void count_client(GHashTable *counts, int client, int change)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, GINT_TO_POINTER(client))) + change;
    if (count > 0)
        g_hash_table_insert(counts, GINT_TO_POINTER(client), GINT_TO_POINTER(count));
    else
        g_hash_table_remove(counts, GINT_TO_POINTER(client));
}

/* Streams that interleave fragment a target's allocation and dilute its caches. */
static double interleave_factor(struct device *device, int client)
{
    double penalty = device->settings->fs_interleave_penalty;
    if (penalty == 0)
        return 1;
    if (!device->recent) {
        device->recent = g_new0(struct recent_clients, 1);
        device->recent->counts = g_hash_table_new(NULL, NULL);
    }
    struct recent_clients *recent = device->recent;
    int *slot = &recent->clients[recent->requests % REMEMBERED_REQUESTS];
    if (recent->requests++ >= REMEMBERED_REQUESTS)
        count_client(recent->counts, *slot, -1);
    *slot = client;
    count_client(recent->counts, client, 1);
    return 1 + penalty * log2(g_hash_table_size(recent->counts));
}

static sim_time draw(GRand *random, sim_time mean)
{
    return 1 + time_from_seconds(-time_to_seconds(mean) * log(1 - g_rand_double(random)));
}

/* Books the pauses that begin before the target could start on another request. */
static void take_stalls(struct device *device)
{
    const struct settings *settings = device->settings;
    if (settings->fs_stall_time == 0)
        return;
    if (!device->stalls)
        device->stalls = g_rand_new_with_seed_array(
            (guint32[]){(guint32)settings->fs_seed, (guint32)device->id}, 2);
    if (device->next_stall == 0)
        device->next_stall = draw(device->stalls, settings->fs_stall_interval);
    while (device->next_stall <= MAX(engine_now(), device->free_at) &&
           device->free_at < TIME_LIMIT) {
        sim_time length = draw(device->stalls, settings->fs_stall_time);
        device->free_at = MAX(device->free_at, device->next_stall) + length;
        device->next_stall += length + draw(device->stalls, settings->fs_stall_interval);
    }
}

static struct shared_queue *join_shared_queue(struct device *device)
{
    struct shared_queue *queue =
        sharing_take_turn(&device->shared, device->volume, "target",
                          (int)(device - device->volume->targets), sizeof *queue);
    if (queue && queue->user && queue->user != storage_sharing.user) {
        device->free_at = queue->free_at - storage_sharing.origin;
        device->next_stall = queue->next_stall - storage_sharing.origin;
        device->last_object = NULL;
    }
    return queue;
}

static void remember_write(struct device *device, struct booked_write write)
{
    for (const struct booked_write *oldest;
         (oldest = g_queue_peek_head(&device->booked)) && oldest->end <= engine_now();)
        g_free(g_queue_pop_head(&device->booked));
    g_queue_push_tail(&device->booked, g_memdup2(&write, sizeof write));
}

sim_time device_book(struct device *device, const struct device_request *request)
{
    struct shared_queue *queue = join_shared_queue(device);
    const struct settings *settings = device->settings;
    bool write = request->op == STORAGE_WRITE;
    bool continues = request->object == device->last_object && request->begin == device->last_end;
    int seeks = request->runs - continues;
    device->last_object = request->object;
    device->last_end = request->end;

    double bandwidth = write ? device->facts.write_bandwidth : device->facts.read_bandwidth;
    double seconds =
        (double)request->bytes / bandwidth * interleave_factor(device, request->client) +
        time_to_seconds(settings->fs_request_time) +
        time_to_seconds(settings->fs_seek_time) * seeks;
    take_stalls(device);
    sim_time start =
        book_turn(&device->free_at, volume_service_time(device->volume, seconds, device->speed));
    device_use_event_emit(&(struct device_use_event){device->id, device->facts.name, write,
                                                     request->bytes, start, device->free_at,
                                                     engine_now(), seeks});
    if (queue)
        *queue =
            (struct shared_queue){storage_sharing.user, device->free_at + storage_sharing.origin,
                                  device->next_stall + storage_sharing.origin};
    if (storage_sharing.user && write)
        remember_write(device,
                       (struct booked_write){request->bytes, start, device->free_at, seeks});
    return device->free_at + (seeks > 0 ? settings->fs_seek_latency : 0);
}

void device_serve(struct device *device, const struct device_request *request, struct callback done)
{
    engine_at(device_book(device, request) + device->settings->fs_target_latency, CAUSE_STORAGE,
              done);
}

/* One commit runs at a time, and serves all that was written before it began. */
sim_time device_commit_end(struct device *device, sim_time written)
{
    sim_time now = engine_now(), duration = device->settings->fs_commit_time;
    if (duration == 0 || written < now - COMMIT_INTERVAL)
        return MAX(now, written);
    if (written > device->commit_start) {
        device->commit_start = MAX(MAX(now, written), device->commit_end);
        duration = volume_service_time(device->volume, time_to_seconds(duration), 1);
        device->commit_end = device->commit_start + MIN(duration, TIME_LIMIT);
    }
    return MAX(now, device->commit_end);
}
