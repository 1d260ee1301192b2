/* Shared flash servers, with no client cache and no locks on data. See fs.drain_to. */
#include "models/storage/type.h"

static const struct fs_default defaults[] = {
    {"fs.targets", "8"},
    {"fs.target_bandwidth", "5GBps"},
    {"fs.target_latency", "20us"},
    {"fs.target_capacity", "1TiB"},
    {"fs.stripe_count", "0"},
    {"fs.stripe_size", "8MiB"},
    {"fs.rpc_size", "4MiB"},
    {"fs.process_bandwidth", "4GBps"},
    {0},
};

const struct fs_type fs_type_burst_buffer = {
    .name = "burst_buffer",
    .defaults = defaults,
    .striping = STRIPING_PER_FILE,
};
