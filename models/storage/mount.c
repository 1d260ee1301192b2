#include "models/storage/mount.h"

#include "base/message.h"
#include "base/path.h"
#include "base/units.h"
#include "models/storage/folder_layouts.h"

#include <fcntl.h>
#include <unistd.h>

static struct storage_config config;
static int hosts; /* before any server was added */
static bool times_posix, discards_data, fallback_announced;
static char **untimed;
/* The folder in which the run started, without symbolic links and as the shell names it. */
static char *start_folder, *start_alias;

/* A folder that the settings or the platform name, which the host may have behind a link. */
struct alias {
    char *resolved, *named;
};
static GArray *aliases;

char *storage_path(const char *folder, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, folder);
    /* Started in the root, everything would be inside, and no mount could be named. */
    if (g_str_equal(start_folder, "/") && g_path_is_absolute(path))
        return g_steal_pointer(&absolute);
    const char *inside = path_below(start_folder, absolute);
    if (!inside)
        inside = path_below(start_alias, absolute);
    return inside ? g_strdup(*inside ? inside : ".") : g_steal_pointer(&absolute);
}

char *storage_path_of_resolved(const char *resolved)
{
    const struct alias *best = NULL;
    size_t longest = path_below(start_folder, resolved) ? strlen(start_folder) : 0;
    for (unsigned i = 0; i < aliases->len; i++) {
        const struct alias *alias = &g_array_index(aliases, struct alias, i);
        if (path_below(alias->resolved, resolved) && strlen(alias->resolved) > longest) {
            best = alias;
            longest = strlen(alias->resolved);
        }
    }
    g_autofree char *named =
        best ? g_build_filename(best->named, path_below(best->resolved, resolved), NULL) : NULL;
    return storage_path(start_folder, named ? named : resolved);
}

char *mount_path_of_folder(const char *written)
{
    g_autofree char *absolute = g_canonicalize_filename(written, start_folder);
    g_autofree char *resolved = path_resolve(AT_FDCWD, absolute, true);
    return resolved ? storage_path_of_resolved(resolved) : storage_path(start_folder, written);
}

char *mount_absolute(const char *path)
{
    return g_canonicalize_filename(path, start_folder);
}

static const char *mapped_mount(const char *path)
{
    if (config.mappings->len == 0)
        return NULL;
    g_autofree char *absolute = g_canonicalize_filename(path, start_folder);
    const struct folder_mapping *best = NULL;
    for (unsigned i = 0; i < config.mappings->len; i++) {
        const struct folder_mapping *mapping =
            &g_array_index(config.mappings, struct folder_mapping, i);
        if (path_below(mapping->folder, absolute) &&
            (!best || strlen(mapping->folder) >= strlen(best->folder)))
            best = mapping;
    }
    return best ? best->mount : NULL;
}

static void keep_longer_match(struct disk_mount *best, struct disk_mount other, const char *path)
{
    if (path_below(other.mount, path) &&
        (!best->mount || strlen(other.mount) > strlen(best->mount)))
        *best = other;
}

static struct disk_mount longest_mount(const GArray *disks, const char *path)
{
    struct disk_mount best = {NULL, NULL};
    for (unsigned i = 0; i < config.declared->len; i++) {
        struct filesystem *filesystem = config.declared->pdata[i];
        keep_longer_match(&best, (struct disk_mount){filesystem->mount, filesystem}, path);
    }
    for (unsigned i = 0; disks && i < disks->len; i++)
        keep_longer_match(&best, g_array_index(disks, struct disk_mount, i), path);
    return best;
}

struct filesystem *mount_filesystem_of(int host, const char *path)
{
    const char *mapped = mapped_mount(path);
    const GArray *disks = g_hash_table_lookup(config.disk_mounts, GINT_TO_POINTER(host));
    struct filesystem *mounted = longest_mount(disks, mapped ? mapped : path).disk;
    if (mounted)
        return mounted;
    if (config.declared->len > 0)
        return config.declared->pdata[0];
    return disks ? g_array_index(disks, struct disk_mount, 0).disk : config.fallback;
}

struct filesystem *mount_filesystem_at(int number)
{
    unsigned index = (unsigned)number, declared = config.declared->len;
    if (index < declared + config.disks->len)
        return index < declared ? config.declared->pdata[index]
                                : config.disks->pdata[index - declared];
    return index == declared + config.disks->len ? config.fallback : NULL;
}

struct volume *mount_resolve(int host, const char *path)
{
    struct filesystem *filesystem = mount_filesystem_of(host, path);
    if (filesystem == config.fallback && !fallback_announced) {
        fallback_announced = true;
        message_print("%s no storage, so files go to a default file system of %s; fs.type chooses "
                      "another",
                      config.disks->len ? "some hosts have" : "the platform has",
                      units_format(filesystem->settings.fs_target_bandwidth *
                                       (double)filesystem->settings.fs_targets,
                                   UNIT_BANDWIDTH)
                          .text);
    }
    if (G_UNLIKELY(filesystem->is_place_guessed)) {
        filesystem->is_place_guessed = false;
        message_print("the servers of %s are spread among all the nodes; %s%sfs.switches puts them "
                      "elsewhere",
                      filesystem->mount, filesystem->zone ? filesystem->zone : "",
                      filesystem->zone ? ":" : "");
    }
    return volume_of(filesystem, host);
}

bool storage_differs(struct place client, const char *path, const char *other)
{
    return mount_filesystem_of(client.host, path) != mount_filesystem_of(client.host, other);
}

bool storage_is_shared(const char *path)
{
    const struct filesystem *first = mount_filesystem_of(0, path);
    for (int host = 1; config.disks->len > 0 && host < hosts; host++)
        if (mount_filesystem_of(host, path) != first)
            return false;
    return !first->type->per_node;
}

static bool is_local(const struct filesystem *filesystem)
{
    return filesystem && (filesystem->type->per_node || filesystem->disk_host >= 0);
}

bool storage_has_local_files(void)
{
    for (unsigned i = 0; i < config.declared->len; i++)
        if (is_local(config.declared->pdata[i]))
            return true;
    return config.disks->len > 0 || is_local(config.fallback);
}

int storage_owner(int host, const char *path)
{
    const struct filesystem *filesystem = mount_filesystem_of(host, path);
    return filesystem->type->per_node ? host : filesystem->disk_host;
}

static void clear_folder(void *folder)
{
    g_free(((struct storage_folder *)folder)->path);
}

static void add_folder(GArray *folders, int host, const char *resolved)
{
    g_autofree char *path = storage_path_of_resolved(resolved);
    struct storage_folder folder = {g_strdup(resolved), storage_owner(host, path),
                                    mount_filesystem_of(host, path)->mount};
    g_array_append_val(folders, folder);
}

GArray *storage_folders(int host)
{
    GArray *folders = g_array_new(FALSE, FALSE, sizeof(struct storage_folder));
    g_array_set_clear_func(folders, clear_folder);
    add_folder(folders, host, "/");
    add_folder(folders, host, start_folder);
    for (unsigned i = 0; i < aliases->len; i++)
        add_folder(folders, host, g_array_index(aliases, struct alias, i).resolved);
    return folders;
}

bool storage_times_posix(const char *path)
{
    if (!times_posix)
        return false;
    for (char **folder = untimed; *folder; folder++)
        if (**folder && path_below(*folder, path)) {
            const char *mount = mapped_mount(path) ? *folder : longest_mount(NULL, path).mount;
            return mount && path_below(*folder, mount);
        }
    return true;
}

bool storage_discards_data(void)
{
    return discards_data;
}

/* A folder that does not exist yet stands for itself. */
static void add_alias(const char *named)
{
    for (unsigned i = 0; i < aliases->len; i++)
        if (g_str_equal(g_array_index(aliases, struct alias, i).named, named))
            return;
    char *resolved = path_resolve(AT_FDCWD, named, true);
    struct alias alias = {resolved ? resolved : g_strdup(named), g_strdup(named)};
    g_array_append_val(aliases, alias);
}

static void add_disk_aliases(void *host, void *mounts, void *unused)
{
    (void)host, (void)unused;
    for (unsigned i = 0; i < ((GArray *)mounts)->len; i++)
        add_alias(g_array_index((GArray *)mounts, struct disk_mount, i).mount);
}

static void find_aliases(void)
{
    aliases = g_array_new(FALSE, FALSE, sizeof(struct alias));
    for (unsigned i = 0; i < config.mappings->len; i++)
        add_alias(g_array_index(config.mappings, struct folder_mapping, i).folder);
    for (unsigned i = 0; i < config.declared->len; i++)
        add_alias(((struct filesystem *)config.declared->pdata[i])->mount);
    g_hash_table_foreach(config.disk_mounts, add_disk_aliases, NULL);
}

static void read_folders(const struct settings *settings)
{
    start_alias = g_get_current_dir();
    start_folder = getcwd(NULL, 0);
    if (!start_folder)
        start_folder = start_alias;
    for (unsigned i = 0; i < config.mappings->len; i++) {
        struct folder_mapping *mapping = &g_array_index(config.mappings, struct folder_mapping, i);
        g_autofree char *folder = storage_path(start_folder, mapping->folder);
        mapping->folder = g_canonicalize_filename(folder, start_folder);
    }
    untimed = g_strsplit_set(settings->fs_untimed, ",;", -1);
    for (char **folder = untimed; *folder; folder++)
        if (*g_strstrip(*folder)) {
            g_autofree char *written = *folder;
            *folder = storage_path(start_folder, written);
        }
}

static bool read_own_layouts(const GPtrArray *filesystems, GError **error)
{
    for (unsigned i = 0; i < filesystems->len; i++) {
        struct filesystem *each = filesystems->pdata[i];
        if (each->zone_layouts && !folder_layouts_read(each->zone_layouts, each, error))
            return error_prefix(error, "%s: ", each->name);
    }
    return true;
}

/* The user's stripes would have no effect under a default layout of the platform's. */
static void prefer_users_stripes(struct filesystem *filesystem)
{
    const struct settings *settings = &filesystem->settings;
    if (settings->origin[SETTING_ID_fs_stripe_count] == SETTING_FROM_USER ||
        settings->origin[SETTING_ID_fs_stripe_size] == SETTING_FROM_USER)
        filesystem->default_plan = NULL;
}

static void warn_of_overruled_stripes(const struct filesystem *filesystem)
{
    const struct settings *settings = &filesystem->settings;
    const struct layout_plan *plan = filesystem->default_plan;
    if (plan && ((settings->origin[SETTING_ID_fs_stripe_count] == SETTING_FROM_USER &&
                  plan->layout.stripe_count != settings->fs_stripe_count) ||
                 (settings->origin[SETTING_ID_fs_stripe_size] == SETTING_FROM_USER &&
                  plan->layout.stripe_size != settings->fs_stripe_size)))
        message_warn_once("fs.layouts overrules fs.stripe_count and fs.stripe_size: files have %s",
                          plan->text);
}

static bool read_layouts(const struct settings *settings, GError **error)
{
    struct filesystem *first =
        config.declared->len > 0 ? config.declared->pdata[0] : mount_filesystem_of(0, ".");
    bool are_users = settings->origin[SETTING_ID_fs_layouts] == SETTING_FROM_USER;
    if (!read_own_layouts(config.declared, error) || !read_own_layouts(config.disks, error) ||
        !folder_layouts_read(are_users ? "" : settings->fs_layouts, first, error))
        return false;
    prefer_users_stripes(first);
    if (!folder_layouts_read_users(are_users ? settings->fs_layouts : "", first, error))
        return false;
    warn_of_overruled_stripes(first);
    return true;
}

const struct storage_layout *storage_layout_at(const char *path)
{
    g_autofree char *own = mount_path_of_folder(path);
    struct filesystem *filesystem = mount_filesystem_of(0, own);
    return filesystem->type->has_lfs_layouts ? &folder_layouts_choose(filesystem, own, NULL)->layout
                                             : NULL;
}

bool storage_has_lustre(void)
{
    for (unsigned i = 0; i < config.declared->len; i++)
        if (((struct filesystem *)config.declared->pdata[i])->type->has_lfs_layouts)
            return true;
    return false;
}

const struct storage_config *mount_read(const struct platform *platform,
                                        const struct settings *settings, GError **error)
{
    if (!storage_config_read(&config, platform, settings, error))
        return NULL;
    hosts = platform_host_count(platform);
    times_posix = settings->fs_posix;
    discards_data = settings->io_data == IO_DATA_DISCARD;
    read_folders(settings);
    find_aliases();
    return read_layouts(settings, error) ? &config : NULL;
}

bool storage_init(struct platform *platform, const struct settings *settings, GError **error)
{
    if (!mount_read(platform, settings, error))
        return false;
    for (int number = 0; mount_filesystem_at(number); number++)
        mount_filesystem_at(number)->number = number;
    for (unsigned i = 0; i < config.declared->len; i++)
        volume_add_servers(config.declared->pdata[i], platform);
    if (config.fallback)
        volume_add_servers(config.fallback, platform);
    return true;
}
