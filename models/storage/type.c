#include "models/storage/type.h"

/* docs/storage.md has the sources of these. */
static const struct fs_default flash[] = {
    {"fs.request_time", "5us"},
    {"fs.commit_time", "1.5ms"},
    {0},
};
static const struct fs_default disks[] = {
    {"fs.request_time", "5us"},
    {"fs.seek_time", "1.24ms"},
    {"fs.seek_latency", "11.1ms"},
    {"fs.commit_time", "16.5ms"},
    {0},
};

static void apply(const struct fs_default *rows, struct settings *settings)
{
    for (const struct fs_default *row = rows; row && row->key; row++)
        settings_set(settings, row->key, row->value, SETTING_FROM_DEFAULT, NULL);
}

void fs_type_apply_defaults(const struct fs_type *type, struct settings *settings)
{
    apply(type->defaults, settings);
    if (settings->fs_medium == FS_MEDIUM_DISK) {
        apply(disks, settings);
        apply(type->on_disks, settings);
    } else if (!type->ideal_targets || SETTING_IS_GIVEN(settings, fs_medium)) {
        apply(flash, settings);
    }
    if (!SETTING_IS_GIVEN(settings, fs_target_read_bandwidth))
        settings->fs_target_read_bandwidth = settings->fs_target_bandwidth;
    if (!SETTING_IS_GIVEN(settings, fs_file_read_bandwidth))
        settings->fs_file_read_bandwidth = settings->fs_file_bandwidth;
}
