/* For a platform that has no storage: one shared target, with no stripes, caches or locks. */
#include "models/storage/type.h"

static const struct fs_default defaults[] = {
    {"fs.target_bandwidth", "2GBps"},
    {0},
};

const struct fs_type fs_type_default = {
    .name = "default",
    .defaults = defaults,
    .ideal_targets = true,
};
