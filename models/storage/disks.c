/* SimGrid's <disk> elements, with their "size" and "mount", and hosts' "remote_disk". */
#include "models/storage/config.h"
#include "models/storage/servers.h"
#include "platform/overrides.h"

static const char *property(GHashTable *properties, const char *key)
{
    return properties ? g_hash_table_lookup(properties, key) : NULL;
}

static void add_mount(struct storage_config *config, int host, const char *mount,
                      struct filesystem *disk)
{
    GArray *mounts = g_hash_table_lookup(config->disk_mounts, GINT_TO_POINTER(host));
    if (!mounts) {
        mounts = g_array_new(FALSE, FALSE, sizeof(struct disk_mount));
        g_hash_table_insert(config->disk_mounts, GINT_TO_POINTER(host), mounts);
    }
    g_autofree char *clean = g_canonicalize_filename(mount, "/");
    g_array_append_vals(mounts, &(struct disk_mount){g_intern_string(clean), disk}, 1);
}

/* `settings` comes in as the defaults. */
static struct filesystem *read_disk(const char *name, const struct platform_disk *disk,
                                    struct settings settings, const struct settings *user,
                                    GError **error)
{
    const char *size = property(disk->properties, "size");
    const char *mount = property(disk->properties, "mount");
    g_autofree char *absolute = g_canonicalize_filename(mount ? mount : "/", "/");
    settings.fs_mount = g_intern_string(absolute);
    settings.fs_target_bandwidth = disk->write_bandwidth;
    if (size && !settings_set(&settings, "fs.target_capacity", size, SETTING_FROM_PLATFORM, error))
        return NULL;
    if (!overrides_from_properties(disk->properties, "fs.", &settings, error))
        return NULL;
    if (user)
        filesystem_settings_copy(&settings, user, SETTING_FROM_USER);
    struct filesystem *made = filesystem_new(name, &fs_type_disk, &settings, error);
    if (made && !SETTING_IS_GIVEN(&settings, fs_target_read_bandwidth))
        made->settings.fs_target_read_bandwidth = disk->read_bandwidth;
    return made;
}

static bool mount_remote_disks(struct storage_config *config, int host, const char *list,
                               GHashTable *by_name, GError **error)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, ":", 3);
        if (g_strv_length(parts) != 3)
            return error_set(error, "remote_disk=\"%s\" is not of the form MOUNT:DISK:HOST", *item);
        g_autofree char *name = g_strjoin("/", g_strstrip(parts[2]), g_strstrip(parts[1]), NULL);
        struct filesystem *disk = g_hash_table_lookup(by_name, name);
        if (!disk)
            return error_set(error, "remote_disk=\"%s\": there is no disk \"%s\" in a host \"%s\"",
                             *item, parts[1], parts[2]);
        add_mount(config, host, g_strstrip(parts[0]), disk);
    }
    return true;
}

bool disks_read(struct storage_config *config, const struct platform *platform,
                const struct settings *user, GError **error)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct settings defaults;
    settings_init(&defaults);
    int hosts = platform_host_count(platform);
    for (int index = 0; index < hosts; index++) {
        const struct platform_host *host = platform_host(platform, index);
        for (int i = 0; i < host->disk_count; i++) {
            g_autofree char *name = g_strjoin("/", host->name, host->disks[i].id, NULL);
            struct filesystem *disk = read_disk(name, &host->disks[i], defaults, user, error);
            if (!disk)
                return error_prefix(error, "%s: disk %s: ", platform_name(platform), name);
            disk->disk_host = index;
            servers_warn_if_placed(disk);
            disk->zone_layouts = property(host->disks[i].properties, "fs.layouts");
            g_ptr_array_add(config->disks, disk);
            g_hash_table_insert(by_name, (char *)disk->name, disk);
            add_mount(config, index, disk->mount, disk);
        }
    }
    for (int index = 0; index < hosts; index++) {
        const struct platform_host *host = platform_host(platform, index);
        const char *remote = property(host->properties, "remote_disk");
        if (remote && !mount_remote_disks(config, index, remote, by_name, error))
            return error_prefix(error, "%s: host %s: ", platform_name(platform), host->name);
    }
    return true;
}
