/* GPFS: blocks dealt over all disks, under byte-range tokens, through a page pool on each node. */
#include "models/storage/type.h"

static const struct fs_default defaults[] = {
    {"fs.targets", "16"},
    {"fs.metadata_servers", "1"},
    {"fs.stripe_count", "0"},
    {"fs.stripe_size", "4MiB"},
    {"fs.rpc_size", "4MiB"},
    {"fs.process_bandwidth", "4GBps"},
    {"fs.client_bandwidth", "10GBps"},
    {"fs.dirty_limit", "256MiB"},
    {"fs.client_dirty_limit", "512MiB"},
    {"fs.read_cache", "1GiB"},
    {"fs.revoke_time", "1ms"},
    {"fs.read_ahead", "64MiB"},

    /* docs/metadata.md has the sources of these. */
    {"fs.metadata_threads", "8"},
    {"fs.metadata_in_flight", "8"},
    {"fs.changes_in_flight", "6"},
    {"fs.create_time", "440us"},
    {"fs.open_time", "280us"},
    {"fs.stat_time", "280us"},
    {"fs.unlink_time", "520us"},
    {"fs.entry_time", "1us"},
    {"fs.folder_time", "50us"},
    {"fs.attribute_cache", "5000"},
    {0},
};

const struct fs_type fs_type_gpfs = {
    .name = "gpfs",
    .defaults = defaults,
    .partial_pages = PARTIAL_PAGES_AT_CLIENT,
    .striping = STRIPING_FIXED,
    .locking = LOCKING_TOKENS,

    .folders = FOLDERS_UNDER_TOKENS,
};
