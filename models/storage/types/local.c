/* A disk in every node, behind the kernel's page cache. */
#include "models/storage/type.h"

static const struct fs_default defaults[] = {
    {"fs.process_bandwidth", "4GBps"},
    {"fs.dirty_limit", "4GiB"},
    {"fs.read_cache", "128GiB"},
    {"fs.read_ahead", "2MiB"},
    {"fs.create_time", "20us"},
    {"fs.open_time", "2us"},
    {"fs.close_time", "1us"},
    {"fs.stat_time", "1us"},
    {"fs.unlink_time", "20us"},
    {"fs.lock_time", "1us"},
    {0},
};

const struct fs_type fs_type_local = {
    .name = "local",
    .defaults = defaults,
    .partial_pages = PARTIAL_PAGES_AT_CLIENT,
    .per_node = true,
};
