/* One file system's settings: its type's defaults, and the checks that they make sense. */
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "models/storage/config.h"
#include "models/storage/folder_stripes.h"
#include "models/storage/setstripe.h"

enum { MOST_TARGETS = 65536, LEAST_PIECE = 512 };

static const struct fs_type *const types[] = {
    [FS_TYPE_DEFAULT] = &fs_type_default,
    [FS_TYPE_NFS] = &fs_type_nfs,
    [FS_TYPE_LUSTRE] = &fs_type_lustre,
    [FS_TYPE_GPFS] = &fs_type_gpfs,
    [FS_TYPE_BEEGFS] = &fs_type_beegfs,
    [FS_TYPE_LOCAL] = &fs_type_local,
    [FS_TYPE_BURST_BUFFER] = &fs_type_burst_buffer,
};

void filesystem_settings_copy(struct settings *to, const struct settings *from,
                              enum setting_origin origin)
{
    for (int id = 0; id < SETTING_ROW_COUNT; id++)
        if (from->origin[id] == origin && g_str_has_prefix(setting_rows[id].key, "fs."))
            settings_set(to, setting_rows[id].key, from->text[id], origin, NULL);
}

static bool check_limits(const struct settings *settings, GError **error)
{
    if (settings->fs_mount[0] != '/')
        return error_set(error, "fs.mount=\"%s\" must begin with /", settings->fs_mount);
    if (settings->fs_targets > MOST_TARGETS || settings->fs_metadata_servers > MOST_TARGETS)
        return error_set(error, "fs.targets and fs.metadata_servers may be at most %d",
                         MOST_TARGETS);
    if (settings->fs_background_load >= 1)
        return error_set(error,
                         "fs.background_load=%g would leave the run no time; it is a fraction "
                         "below 1, such as 0.3",
                         settings->fs_background_load);
    if (settings->fs_stall_interval < 10 * TIME_MICROSECOND)
        return error_set(error, "fs.stall_interval must be at least 10us");
    if (settings->fs_stripe_size < LEAST_PIECE || settings->fs_rpc_size < LEAST_PIECE)
        return error_set(error,
                         "fs.stripe_size and fs.rpc_size must be at least %d bytes; is a unit "
                         "such as MiB missing?",
                         LEAST_PIECE);
    return true;
}

static bool read_slow_target(struct filesystem *filesystem, const char *item, GError **error)
{
    g_autofree char *target_text = NULL, *speed_text = NULL;
    guint64 target, last = (guint64)filesystem->settings.fs_targets - 1;
    double speed;
    if (!text_split_assignment(item, &target_text, &speed_text, error) ||
        !units_parse(speed_text, UNIT_NONE, &speed, error))
        return false;
    if (!g_ascii_string_to_unsigned(target_text, 10, 0, last, &target, NULL))
        return error_set(error, "there is no target \"%s\"; they are numbered 0 to %d", target_text,
                         (int)last);
    if (speed <= 0 || speed > 1)
        return error_set(error, "the speed %s is not a fraction above 0 and up to 1", speed_text);
    filesystem->target_speeds[target] *= speed;
    return true;
}

static bool read_target_speeds(struct filesystem *filesystem, GError **error)
{
    const struct settings *settings = &filesystem->settings;
    filesystem->target_speeds = g_new(double, (size_t)settings->fs_targets);
    for (int i = 0; i < settings->fs_targets; i++)
        filesystem->target_speeds[i] = 1 - settings->fs_background_load;
    g_auto(GStrv) items = g_strsplit_set(settings->fs_slow_targets, ",;", -1);
    for (char **item = items; *item; item++)
        if (*g_strstrip(*item) && !read_slow_target(filesystem, *item, error))
            return error_prefix(error, "fs.slow_targets: ");
    return true;
}

bool filesystem_takes_stripe_size(const struct filesystem *filesystem, int64_t size)
{
    return !filesystem->type->has_lfs_layouts || setstripe_is_valid_size(size);
}

/* Lustre mends a default size, where it would refuse that of a file. */
static void round_stripe_size(struct settings *settings)
{
    int64_t size = MAX(settings->fs_stripe_size / SETSTRIPE_UNIT, 1) * SETSTRIPE_UNIT;
    if (size != settings->fs_stripe_size)
        message_warn_once("fs.stripe_size=%s is not a multiple of 64 KiB, so Lustre's stripes have "
                          "%" G_GINT64_FORMAT " KiB",
                          settings->text[SETTING_ID_fs_stripe_size], size >> 10);
    settings->fs_stripe_size = size;
}

static void settle_stripes(struct filesystem *filesystem)
{
    struct settings *settings = &filesystem->settings;
    if (filesystem->type->striping == STRIPING_NONE) {
        if (settings->fs_stripe_count != 1 || SETTING_IS_GIVEN(settings, fs_stripe_size))
            message_warn_once("fs.stripe_count and fs.stripe_size have no effect on a file system "
                              "of type %s, which has no stripes; see fs.type",
                              filesystem->type->name);
        settings->fs_stripe_count = 1;
    }
    if (filesystem->type->has_lfs_layouts)
        round_stripe_size(settings);
    bool too_many = settings->fs_stripe_count > settings->fs_targets;
    if (too_many && SETTING_IS_GIVEN(settings, fs_stripe_count))
        message_warn_once("fs.stripe_count=%s is more than fs.targets, so files have %d stripes",
                          settings->text[SETTING_ID_fs_stripe_count], (int)settings->fs_targets);
    if (too_many || settings->fs_stripe_count == 0)
        settings->fs_stripe_count = settings->fs_targets;
}

struct filesystem *filesystem_new(const char *name, const struct fs_type *type,
                                  const struct settings *settings, GError **error)
{
    g_autofree struct filesystem *filesystem = g_new0(struct filesystem, 1);
    filesystem->type = type ? type : types[settings->fs_type];
    filesystem->name = g_intern_string(name ? name : filesystem->type->name);
    filesystem->disk_host = -1;
    struct settings *own = &filesystem->settings;
    *own = *settings;
    fs_type_apply_defaults(filesystem->type, own);
    if (!check_limits(own, error) || !read_target_speeds(filesystem, error))
        return NULL;
    settle_stripes(filesystem);
    if (!folder_stripes_read(filesystem, error))
        return NULL;
    g_autofree char *mount = g_canonicalize_filename(own->fs_mount, "/");
    filesystem->mount = g_intern_string(mount);
    return g_steal_pointer(&filesystem);
}

int filesystem_server_count(const struct filesystem *filesystem)
{
    const struct settings *settings = &filesystem->settings;
    bool one_each = settings->fs_servers == 0 || settings->fs_servers > settings->fs_targets;
    return (int)(one_each ? settings->fs_targets : settings->fs_servers);
}
