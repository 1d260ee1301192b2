/* A <disk> of a platform file, which as in SimGrid costs its bandwidth and nothing else. */
#include "models/storage/type.h"

static const struct fs_default defaults[] = {
    {"fs.target_capacity", "500GiB"}, {"fs.target_latency", "0s"},
    {"fs.call_time", "0s"},           {"fs.create_time", "0s"},
    {"fs.open_time", "0s"},           {"fs.close_time", "0s"},
    {"fs.stat_time", "0s"},           {"fs.unlink_time", "0s"},
    {"fs.lock_time", "0s"},           {0},
};

const struct fs_type fs_type_disk = {
    .name = "local",
    .defaults = defaults,
    .ideal_targets = true,
};
