/* Lustre 2.15: files striped over object storage targets, under extent locks. */
#include "models/storage/type.h"

static const struct fs_default defaults[] = {
    {"fs.targets", "16"},
    {"fs.metadata_servers", "1"},
    {"fs.rpc_size", "4MiB"},
    {"fs.process_bandwidth", "2GBps"},
    {"fs.client_bandwidth", "10GBps"},
    {"fs.dirty_limit", "2000MiB"},
    {"fs.file_bandwidth", "3GBps"},
    {"fs.read_cache", "128GiB"},
    {"fs.revoke_time", "600us"},
    {"fs.read_ahead", "256MiB"},

    /* docs/metadata.md has the sources of these. */
    {"fs.metadata_threads", "24"},
    {"fs.metadata_in_flight", "8"},
    {"fs.changes_in_flight", "7"},
    {"fs.create_time", "80us"},
    {"fs.open_time", "50us"},
    {"fs.stat_time", "50us"},
    {"fs.unlink_time", "110us"},
    {"fs.entry_time", "1us"},
    {"fs.object_time", "3us"},
    {"fs.folder_time", "8.5us"},
    {"fs.attribute_cache", "100000"},
    {0},
};

/* Its servers keep no data for flash targets. */
static const struct fs_default on_disks[] = {{"fs.target_cache", "16GiB"}, {0}};

const struct fs_type fs_type_lustre = {
    .name = "lustre",
    .defaults = defaults,
    .on_disks = on_disks,
    .partial_pages = PARTIAL_PAGES_AT_CLIENT,
    .striping = STRIPING_PER_FILE,
    .has_lfs_layouts = true,
    .locking = LOCKING_EXTENTS,
    .gathers_reads = true,

    .folders = FOLDERS_STRIPED,
    .objects = OBJECTS_MADE_AHEAD,
};
