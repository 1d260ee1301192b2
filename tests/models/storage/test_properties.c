/* Random calls from many clients on file systems with random settings. Every call returns, no
 * target moves more than its bandwidth, and fcntl locks exclude. */
#include "event/storage.h"
#include "models/network/network.h"
#include "models/node/node.h"
#include "models/storage/storage.h"

#include <sys/wait.h>
#include <unistd.h>

enum { SEEDS = 96, CLIENTS = 12, NODES = 4, CALLS = 120, MOST_DEVICES = 64 };

static GRand *dice;
static sim_time device_free_at[MOST_DEVICES];
static int64_t asked_to_write, devices_wrote;
/* In half the runs no byte is written twice or cut off, and the file grows to `next_byte`. */
static bool writes_once;
static int64_t next_byte;

static struct client {
    struct place place;
    struct storage_file *file;
    int calls;
    struct range locked;
    bool holds_lock, in_group, synced, done;
} clients[CLIENTS];

static void on_device_use(const struct device_use_event *event, void *context)
{
    (void)context;
    const struct storage_device *device = storage_device(event->device);
    double bandwidth = event->write ? device->write_bandwidth : device->read_bandwidth;
    g_assert_cmpint(event->start, >=, MAX(device_free_at[event->device], engine_now()));
    g_assert_cmpfloat((double)event->bytes, <=,
                      bandwidth * time_to_seconds(event->end - event->start + 1));
    device_free_at[event->device] = event->end;
    devices_wrote += event->write ? event->bytes : 0;
}

static struct range random_range(void)
{
    int64_t begin = g_rand_int_range(dice, 0, 4 << 20);
    int64_t bytes = g_rand_int_range(dice, 0, 1 << 20) >> g_rand_int_range(dice, 0, 12);
    return (struct range){begin, begin + bytes};
}

static void next_call(void *arg);

static void locked(void *arg)
{
    struct client *client = arg;
    for (const struct client *other = clients; other < clients + CLIENTS; other++)
        g_assert_false(other->holds_lock && other->file == client->file &&
                       range_overlaps(other->locked, client->locked));
    client->holds_lock = true;
    engine_after(TIME_MILLISECOND, CAUSE_COMPUTE, CALLBACK(next_call, client));
}

static void random_call(struct client *client, struct callback done)
{
    int kind = g_rand_int_range(dice, 0, 40);
    struct range range = random_range();
    if (writes_once && kind >= 20) {
        int64_t begin = next_byte + (kind % 2 ? 0 : range.begin % 9000);
        range = (struct range){begin, next_byte = begin + range_length(range)};
    } else if (writes_once) {
        int64_t shift = MAX(next_byte - (4 << 20), 0);
        range = (struct range){range.begin + shift, range.end + shift};
    }
    if (kind == 0 && !writes_once) {
        storage_resize(client->file, client->place, range.begin, done);
    } else if (kind < 3) {
        storage_sync(client->file, client->place, done);
    } else if (kind < 5) {
        storage_lock_ahead(client->file, client->place, range);
        engine_soon(done);
    } else if (kind == 5 && !client->in_group) {
        client->in_group = true;
        storage_group_lock(client->file, client->place, done);
    } else if (kind < 10 && !client->in_group) {
        client->locked = range;
        storage_lock(client->file, client->place, range, CALLBACK(locked, client));
    } else {
        enum storage_op op = kind < 20 ? STORAGE_READ : STORAGE_WRITE;
        asked_to_write += op == STORAGE_WRITE ? range_length(range) : 0;
        unsigned flags = (kind % 5 ? 0U : STORAGE_DIRECT) | (kind < 34 ? 0U : STORAGE_APPEND) |
                         (kind == 21 ? STORAGE_SYNCHRONOUS : 0U);
        g_assert_true(storage_access(client->file, client->place, op, range, flags, done));
    }
}

static void next_call(void *arg)
{
    struct client *client = arg;
    struct callback done = CALLBACK(next_call, client);
    if (client->holds_lock) {
        client->holds_lock = false;
        storage_unlock(client->file, client->place, client->locked, done);
    } else if (client->in_group && (client->calls % 4 == 3 || client->calls >= CALLS)) {
        client->in_group = false;
        storage_group_unlock(client->file, client->place, done);
    } else if (client->calls++ < CALLS) {
        random_call(client, done);
    } else if (!client->synced) {
        client->synced = true;
        storage_sync(client->file, client->place, done);
    } else {
        client->done = true;
    }
}

static void choose(struct settings *settings, const char *key, const char *values)
{
    g_auto(GStrv) words = g_strsplit(values, strchr(values, '|') ? "|" : " ", -1);
    const char *word = words[g_rand_int_range(dice, 0, (int)g_strv_length(words))];
    g_assert_true(settings_set(settings, key, word, SETTING_FROM_USER, NULL));
}

static void choose_settings(struct settings *settings)
{
    settings_init(settings);
    choose(settings, "fs.type", "lustre lustre lustre gpfs gpfs beegfs burst_buffer nfs local");
    choose(settings, "fs.targets", "1 3 8");
    choose(settings, "fs.servers", "0 2");
    if (settings->fs_type != FS_TYPE_NFS && settings->fs_type != FS_TYPE_LOCAL) {
        choose(settings, "fs.stripe_count", "0 1");
        choose(settings, "fs.stripe_size", "50000 64KiB 1MiB");
    }
    choose(settings, "fs.target_bandwidth", "100MBps 3GBps");
    choose(settings, "fs.target_read_bandwidth", "200MBps 2GBps");
    choose(settings, "fs.rpc_size", "100kB 4MiB");
    choose(settings, "fs.rpcs_in_flight", "1 8");
    choose(settings, "fs.dirty_limit", "0 30kB 1MiB 1GiB");
    choose(settings, "fs.client_dirty_limit", "200kB 1GiB");
    choose(settings, "fs.read_cache", "0 10kB 1MiB 1GiB");
    choose(settings, "fs.read_ahead", "0 2MiB");
    choose(settings, "fs.medium", "flash disk");
    choose(settings, "fs.target_cache", "0 100kB 1GiB");
    choose(settings, "fs.target_dirty_limit", "0 0 1MiB");
    choose(settings, "fs.stall_time", "0 300ms");
    choose(settings, "fs.variation", "0 0.5");
    choose(settings, "fs.interleave_penalty", "0 0.1");
    if (settings->fs_type == FS_TYPE_LUSTRE)
        choose(settings, "fs.layouts",
               "||-C 11 -S 64K|-E 128K -L mdt -E 2M -c 2 -E eof -C -2 -S 256K|-E 1M -E 3M -c -1 -E "
               "eof");
    if (settings->fs_type != FS_TYPE_LOCAL)
        choose(settings, "fs.routers", "0 0 3");
}

static void run_seed(guint32 seed)
{
    dice = g_rand_new_with_seed(seed);
    writes_once = seed % 2;
    struct settings settings;
    choose_settings(&settings);
    struct platform *platform = platform_load(
        &(struct platform_request){.ranks = NODES, .ranks_per_node = 1}, &settings, NULL);
    g_assert_true(storage_init(platform, &settings, NULL) && node_init(platform, &settings, NULL) &&
                  network_init(platform, &settings, NULL));
    device_use_event_observe(on_device_use, NULL);
    for (int i = 0; i < CLIENTS; i++) {
        clients[i].place = (struct place){i % NODES, 0, i};
        clients[i].file = storage_open(clients[i].place, "file", &(struct storage_open){0},
                                       CALLBACK(next_call, &clients[i]));
    }
    network_run_engine();
    for (int i = 0; i < CLIENTS; i++)
        g_assert_true(clients[i].done);
    g_assert_cmpint(storage_backlog().cached, ==, 0);
    /* Only bytes that were overwritten or cut off while still cached may be missing. */
    g_assert_cmpint(devices_wrote, <=, asked_to_write);
    if (settings.fs_dirty_limit == 0)
        g_assert_cmpint(devices_wrote, ==, asked_to_write);
    /* A run with gaps that is cut in two only estimates the bytes of each part. */
    if (writes_once)
        g_assert_cmpint(devices_wrote, >=, asked_to_write - asked_to_write / 1000);
}

/* A process has one platform, so each seed gets its own. */
static void test_seed(const void *seed)
{
    pid_t child = fork();
    if (child == 0) {
        run_seed(GPOINTER_TO_UINT(seed));
        _exit(0);
    }
    int status;
    g_assert_true(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        g_autofree char *name = g_strdup_printf("/storage/random/%u", seed);
        g_test_add_data_func(name, GUINT_TO_POINTER(seed), test_seed);
    }
    return g_test_run();
}
