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
    {0},
};

const struct fs_type fs_type_gpfs = {
    .name = "gpfs",
    .defaults = defaults,
    .partial_pages = PARTIAL_PAGES_AT_CLIENT,
    .striping = STRIPING_FIXED,
    .locking = LOCKING_TOKENS,
};
