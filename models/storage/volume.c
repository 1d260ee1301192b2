#include "models/storage/volume.h"

#include "models/storage/relay.h"
#include "models/storage/servers.h"
#include "models/storage/sharing.h"

#include <math.h>

static struct volume *first_volume, **last_link = &first_volume;

struct volume *volumes_first(void)
{
    return first_volume;
}

static struct place server_at(int host)
{
    return (struct place){host, -1, -1};
}

/* They are like the targets, but always flash. */
static void add_mdts(struct volume *volume)
{
    struct settings *flash = g_memdup2(volume->settings, sizeof *flash);
    if (flash->fs_medium == FS_MEDIUM_DISK) {
        flash->fs_medium = FS_MEDIUM_FLASH;
        flash->fs_seek_time = flash->fs_seek_latency = flash->fs_target_cache = 0;
        flash->origin[SETTING_ID_fs_commit_time] = SETTING_FROM_DEFAULT;
        fs_type_apply_defaults(volume->type, flash);
    }
    for (int i = 0; i < volume->metadata_server_count; i++)
        device_init(&volume->targets[volume->target_count + i], volume, flash,
                    volume->metadata_servers[i].place);
}

/* `host` is that of a node's own disk, or -1 for a file system with servers. */
static struct volume *volume_new(struct filesystem *filesystem, int host)
{
    const struct settings *settings = &filesystem->settings;
    bool own_metadata_servers = host < 0 && settings->fs_metadata_servers > 0;
    struct volume *volume = g_new(struct volume, 1);
    *volume = (struct volume){
        .filesystem = filesystem,
        .host = host,
        .settings = settings,
        .type = filesystem->type,
        .target_count = (int)settings->fs_targets,
        .metadata_server_count = own_metadata_servers ? (int)settings->fs_metadata_servers : 1,
        .clients = g_hash_table_new(NULL, NULL),
        .names = g_tree_new((GCompareFunc)strcmp),
    };
    if (settings->fs_variation > 0)
        volume->random = g_rand_new_with_seed_array(
            (guint32[]){(guint32)settings->fs_seed, (guint32)host, g_str_hash(filesystem->mount)},
            3);

    *last_link = volume;
    last_link = &volume->next;
    bool may_use_mdt = filesystem->type->has_lfs_layouts;
    volume->device_count = volume->target_count + (may_use_mdt ? volume->metadata_server_count : 0);
    volume->targets = g_new0(struct device, (size_t)volume->device_count);
    int servers = filesystem_server_count(filesystem);
    for (int i = 0; i < volume->target_count; i++)
        device_init(&volume->targets[i], volume, settings,
                    server_at(host < 0 ? filesystem->first_server + i % servers : host));
    volume->metadata_servers =
        g_new0(struct metadata_server, (size_t)volume->metadata_server_count);
    for (int i = 0; i < volume->metadata_server_count; i++)
        volume->metadata_servers[i].place = own_metadata_servers
                                                ? server_at(filesystem->first_metadata_server + i)
                                                : volume->targets[0].place;
    if (filesystem->uses_mdt)
        add_mdts(volume);
    return volume;
}

void volume_add_servers(struct filesystem *filesystem, struct platform *platform)
{
    if (filesystem->type->per_node)
        return;
    servers_add(filesystem, platform);
    filesystem->volume = volume_new(filesystem, -1);
}

struct volume *volume_of(struct filesystem *filesystem, int host)
{
    if (!filesystem->type->per_node) {
        if (!filesystem->volume)
            filesystem->volume = volume_new(filesystem, filesystem->disk_host);
        return filesystem->volume;
    }
    if (!filesystem->node_volumes)
        filesystem->node_volumes = g_hash_table_new(NULL, NULL);
    struct volume *volume = g_hash_table_lookup(filesystem->node_volumes, GINT_TO_POINTER(host));
    if (!volume) {
        volume = volume_new(filesystem, host);
        g_hash_table_insert(filesystem->node_volumes, GINT_TO_POINTER(host), volume);
    }
    return volume;
}

/* A script may set such a layout when its commands have begun to use the volume. */
struct device *volume_device(struct volume *volume, int number)
{
    if (!volume->targets[number].volume)
        add_mdts(volume);
    return &volume->targets[number];
}

/* One that places apart begins on the far side, so that its files meet the others' late. */
struct placing *volume_placing(struct volume *volume)
{
    struct placing *own = &volume->placing;
    if (!storage_sharing.places_apart) {
        struct placing *shared =
            sharing_take_turn(&volume->shared, volume, "placing", 0, sizeof *own);
        return shared ? shared : own;
    }
    if (own->next_target == 0)
        own->round_shift = volume->target_count / 2;
    return own;
}

sim_time volume_service_time(struct volume *volume, double seconds, double speed)
{
    if (volume->random)
        seconds *= 1 - volume->settings->fs_variation * log(1 - g_rand_double(volume->random));
    return time_from_seconds(seconds / speed);
}

void volume_send(struct place from, struct place to, int64_t bytes, enum traffic traffic,
                 struct callback arrived)
{
    relay_send(&(struct transfer){
        .from = from, .to = to, .bytes = bytes, .traffic = traffic, .arrived = arrived});
}
