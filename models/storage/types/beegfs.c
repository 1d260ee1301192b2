/* BeeGFS: files striped in chunks, with a small client buffer and no locks on data. */
#include "models/storage/type.h"

static const struct fs_default defaults[] = {
    {"fs.targets", "8"},
    {"fs.metadata_servers", "4"},
    {"fs.stripe_count", "4"},
    {"fs.process_bandwidth", "4GBps"},
    {"fs.client_bandwidth", "4GBps"},
    {"fs.dirty_limit", "512KiB"},
    {"fs.rpcs_in_flight", "12"},
    {"fs.target_cache", "16GiB"},
    {"fs.target_dirty_limit", "1GiB"},

    /* docs/metadata.md has the sources of these. */
    {"fs.metadata_threads", "8"},
    {"fs.metadata_in_flight", "12"},
    {"fs.create_time", "320us"},
    {"fs.open_time", "100us"},
    {"fs.close_time", "100us"},
    {"fs.stat_time", "100us"},
    {"fs.unlink_time", "540us"},
    {"fs.entry_time", "2us"},
    {"fs.folder_time", "125us"},
    {"fs.attribute_cache", "100000"},
    {"fs.attribute_lifetime", "1s"},
    {0},
};

const struct fs_type fs_type_beegfs = {
    .name = "beegfs",
    .defaults = defaults,
    .partial_pages = PARTIAL_PAGES_AT_SERVER,
    .one_buffer = true,
    .striping = STRIPING_PER_FILE,
    .close_to_open = true,
    .local_record_locks = true,

    .folders = FOLDERS_ON_ONE_SERVER,
    .objects = OBJECTS_WHEN_NEEDED,
    .keeps_only_folders = true,
};
