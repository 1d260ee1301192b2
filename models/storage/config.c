#include "models/storage/config.h"

#include "base/text.h"
#include "models/storage/servers.h"
#include "platform/overrides.h"

static bool platform_configures_storage(const struct settings *settings)
{
    for (int id = 0; id < SETTING_ROW_COUNT; id++)
        if (settings->origin[id] == SETTING_FROM_PLATFORM &&
            g_str_has_prefix(setting_rows[id].key, "fs."))
            return true;
    return false;
}

/* Whether the run's own settings describe a file system, apart from those of zones. */
static bool has_own_filesystem(const struct platform *platform, const struct settings *settings)
{
    if (settings->origin[SETTING_ID_fs_type] == SETTING_FROM_USER)
        return platform_scope_count(platform) == 0 || platform_configures_storage(settings);
    return SETTING_IS_GIVEN(settings, fs_type);
}

static struct filesystem *declared_at(const struct storage_config *config, const char *mount)
{
    g_autofree char *clean = g_canonicalize_filename(mount, "/");
    for (unsigned i = 0; i < config->declared->len; i++) {
        struct filesystem *filesystem = config->declared->pdata[i];
        if (g_str_equal(filesystem->mount, clean))
            return filesystem;
    }
    return NULL;
}

static bool declare(struct storage_config *config, const struct platform *platform,
                    const char *zone, const struct settings *settings, GError **error)
{
    struct filesystem *filesystem = filesystem_new(zone, NULL, settings, error);
    if (!filesystem || !servers_locate(filesystem, platform, zone, error))
        return false;
    const struct filesystem *rival = declared_at(config, filesystem->mount);
    if (rival)
        return error_set(error, "fs.mount=\"%s\" is taken by the file system \"%s\"", rival->mount,
                         rival->name);
    filesystem->zone = config->declared->len > 0 ? filesystem->name : NULL;
    g_ptr_array_add(config->declared, filesystem);
    return true;
}

/* The user's settings change only the file system of the working folder. */
static bool declare_zones(struct storage_config *config, const struct platform *platform,
                          const struct settings *settings, GError **error)
{
    struct settings common;
    settings_init(&common);
    if (config->declared->len == 0)
        filesystem_settings_copy(&common, settings, SETTING_FROM_PLATFORM);
    for (int i = 0; i < platform_scope_count(platform); i++) {
        const struct platform_scope *zone = platform_scope(platform, i);
        struct settings own = common;
        if (config->declared->len == 0)
            filesystem_settings_copy(&own, settings, SETTING_FROM_USER);
        if (!overrides_from_properties(zone->properties, "fs.", &own, error) ||
            !declare(config, platform, zone->id, &own, error))
            return error_prefix(error, "%s: zone %s: ", platform_name(platform), zone->id);
        struct filesystem *declared = config->declared->pdata[config->declared->len - 1];
        declared->zone_layouts = g_hash_table_lookup(zone->properties, "fs.layouts");
    }
    return true;
}

static bool link_drains(const struct storage_config *config, const GPtrArray *filesystems,
                        GError **error)
{
    for (unsigned i = 0; i < filesystems->len; i++) {
        struct filesystem *buffer = filesystems->pdata[i];
        const char *mount = buffer->settings.fs_drain_to;
        if (!*mount)
            continue;
        buffer->drain_to = declared_at(config, mount);
        if (!buffer->drain_to)
            return error_set(error, "%s: fs.drain_to=\"%s\" is not the fs.mount of a file system",
                             buffer->name, mount);
        if (*buffer->drain_to->settings.fs_drain_to || buffer->drain_to->type->per_node)
            return error_set(error,
                             "%s: fs.drain_to=\"%s\" must name a shared file system that does "
                             "not drain itself",
                             buffer->name, mount);
    }
    return true;
}

static GPtrArray *all_mounts(const struct storage_config *config)
{
    GPtrArray *mounts = g_ptr_array_new();
    for (unsigned i = 0; i < config->declared->len; i++)
        g_ptr_array_add(mounts, (char *)((struct filesystem *)config->declared->pdata[i])->mount);
    if (config->fallback)
        g_ptr_array_add(mounts, (char *)config->fallback->mount);
    g_autoptr(GList) hosts = g_hash_table_get_values(config->disk_mounts);
    for (GList *host = hosts; host; host = host->next)
        for (unsigned i = 0; i < ((GArray *)host->data)->len; i++) {
            const char *mount = g_array_index((GArray *)host->data, struct disk_mount, i).mount;
            if (!g_ptr_array_find(mounts, mount, NULL))
                g_ptr_array_add(mounts, (char *)mount);
        }
    g_ptr_array_add(mounts, NULL);
    return mounts;
}

static bool read_mapping(struct storage_config *config, const char *item, GError **error)
{
    g_autofree char *folder = NULL, *mount = NULL;
    if (!text_split_assignment(item, &folder, &mount, error))
        return false;
    g_autofree char *clean = g_canonicalize_filename(mount, "/");
    g_autoptr(GPtrArray) mounts = all_mounts(config);
    if (!g_strv_contains((const char **)mounts->pdata, clean)) {
        g_autofree char *list = g_strjoinv(", ", (char **)mounts->pdata);
        return error_set(error, "nothing is mounted at \"%s\"; the mounts are: %s", mount, list);
    }
    struct folder_mapping mapping = {g_intern_string(folder), g_intern_string(clean)};
    g_array_append_val(config->mappings, mapping);
    return true;
}

static bool read_mappings(struct storage_config *config, const char *list, GError **error)
{
    g_auto(GStrv) items = g_strsplit_set(list, ",;", -1);
    for (char **item = items; *item; item++)
        if (*g_strstrip(*item) && !read_mapping(config, *item, error))
            return error_prefix(error, "fs.map: ");
    return true;
}

bool storage_config_read(struct storage_config *config, const struct platform *platform,
                         const struct settings *settings, GError **error)
{
    *config = (struct storage_config){
        .declared = g_ptr_array_new(),
        .disks = g_ptr_array_new(),
        .disk_mounts = g_hash_table_new(NULL, NULL),
        .mappings = g_array_new(FALSE, FALSE, sizeof(struct folder_mapping)),
    };
    if (has_own_filesystem(platform, settings) && !declare(config, platform, NULL, settings, error))
        return false;
    if (!declare_zones(config, platform, settings, error))
        return false;
    bool none_declared = config->declared->len == 0;
    if (!disks_read(config, platform, none_declared ? settings : NULL, error))
        return false;
    if (none_declared &&
        (int)g_hash_table_size(config->disk_mounts) < platform_host_count(platform)) {
        config->fallback = filesystem_new(NULL, NULL, settings, error);
        if (!config->fallback || !servers_locate(config->fallback, platform, NULL, error))
            return false;
    }
    g_autoptr(GPtrArray) fallback = g_ptr_array_new();
    if (config->fallback)
        g_ptr_array_add(fallback, config->fallback);
    return link_drains(config, config->declared, error) &&
           link_drains(config, config->disks, error) && link_drains(config, fallback, error) &&
           read_mappings(config, settings->fs_map, error);
}
