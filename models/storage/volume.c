#include "models/storage/volume.h"

#include "models/storage/relay.h"
#include "models/storage/servers.h"

#include <math.h>

static struct place server_at(int host)
{
    return (struct place){host, -1, -1};
}

/* `host` is that of a node's own disk, or -1 for a file system with servers. */
static struct volume *volume_new(const struct filesystem *filesystem, int host)
{
    const struct settings *settings = &filesystem->settings;
    bool own_metadata_servers = host < 0 && settings->fs_metadata_servers > 0;
    struct volume *volume = g_new(struct volume, 1);
    *volume = (struct volume){
        .filesystem = filesystem,
        .settings = settings,
        .type = filesystem->type,
        .targets = g_new0(struct device, (size_t)settings->fs_targets),
        .target_count = (int)settings->fs_targets,
        .metadata_server_count = own_metadata_servers ? (int)settings->fs_metadata_servers : 1,
        .clients = g_hash_table_new(NULL, NULL),
        .names = g_tree_new((GCompareFunc)strcmp),
    };
    if (settings->fs_variation > 0)
        volume->random = g_rand_new_with_seed_array(
            (guint32[]){(guint32)settings->fs_seed, (guint32)host, g_str_hash(filesystem->mount)},
            3);

    int servers = filesystem_server_count(filesystem);
    for (int i = 0; i < volume->target_count; i++)
        device_init(&volume->targets[i], volume,
                    server_at(host < 0 ? filesystem->first_server + i % servers : host));
    volume->metadata_servers =
        g_new0(struct metadata_server, (size_t)volume->metadata_server_count);
    for (int i = 0; i < volume->metadata_server_count; i++)
        volume->metadata_servers[i].place = own_metadata_servers
                                                ? server_at(filesystem->first_metadata_server + i)
                                                : volume->targets[0].place;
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
