/* A platform's file systems, for people to read. */
#include "base/units.h"
#include "models/storage/folder_layouts.h"
#include "models/storage/mount.h"
#include "models/storage/servers.h"
#include "models/storage/storage.h"

enum { MOST_DISKS_LISTED = 4 };

static void describe_targets(GString *text, const struct settings *settings)
{
    g_string_append_printf(text, "%d target%s, writing %s and reading %s",
                           (int)settings->fs_targets, settings->fs_targets == 1 ? "" : "s",
                           units_format(settings->fs_target_bandwidth, UNIT_BANDWIDTH).text,
                           units_format(settings->fs_target_read_bandwidth, UNIT_BANDWIDTH).text);
    if (settings->fs_target_capacity > 0)
        g_string_append_printf(text, ", holding %s",
                               units_format((double)settings->fs_target_capacity, UNIT_SIZE).text);
    g_string_append(text, settings->fs_targets == 1 ? "\n" : " each\n");
}

static void describe(GString *text, const struct platform *platform,
                     const struct filesystem *filesystem, const char *remark)
{
    const struct settings *settings = &filesystem->settings;
    g_string_append_printf(text, "  %s: %s%s, ", filesystem->mount, filesystem->type->name, remark);
    describe_targets(text, settings);
    if (!filesystem->type->per_node && filesystem->disk_host < 0) {
        int servers = filesystem_server_count(filesystem);
        g_string_append_printf(text, "    %d data server%s at %s", servers, servers == 1 ? "" : "s",
                               units_format(settings->fs_server_bandwidth, UNIT_BANDWIDTH).text);
        if (filesystem->default_plan)
            g_string_append_printf(text, "; files have %s", filesystem->default_plan->text);
        else if (filesystem->type->striping != STRIPING_NONE)
            g_string_append_printf(text, "; files are striped %d x %s",
                                   (int)settings->fs_stripe_count,
                                   units_format((double)settings->fs_stripe_size, UNIT_SIZE).text);
        g_string_append_c(text, '\n');
        folder_layouts_describe(text, filesystem);
        servers_describe(text, filesystem, platform);
    }
    if (filesystem->drain_to)
        g_string_append_printf(text, "    drains to %s\n", filesystem->drain_to->mount);
}

char *storage_describe(const struct platform *platform, const struct settings *settings,
                       GError **error)
{
    const struct storage_config *config = mount_read(platform, settings, error);
    if (!config)
        return NULL;
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < config->declared->len; i++)
        describe(text, platform, config->declared->pdata[i],
                 i == 0 && config->declared->len > 1 ? " (the working folder)" : "");
    for (unsigned i = 0; i < MIN(config->disks->len, MOST_DISKS_LISTED); i++) {
        const struct filesystem *disk = config->disks->pdata[i];
        g_autofree char *remark = g_strdup_printf(" (the disk %s)", disk->name);
        describe(text, platform, disk, remark);
    }
    if (config->disks->len > MOST_DISKS_LISTED)
        g_string_append_printf(text, "  and %u more disks\n",
                               config->disks->len - MOST_DISKS_LISTED);
    if (config->fallback)
        describe(text, platform, config->fallback,
                 config->disks->len ? " (for hosts with no disk)" : "");
    return g_string_free(text, FALSE);
}
