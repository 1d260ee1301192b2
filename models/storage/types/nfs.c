/* NFS: one server, and clients whose caches agree only from a close to the next open. */
#include "models/storage/type.h"

static const struct fs_default defaults[] = {
    {"fs.target_bandwidth", "500MBps"},
    {"fs.process_bandwidth", "2GBps"},
    {"fs.dirty_limit", "1GiB"},
    {"fs.read_cache", "128GiB"},
    {"fs.target_cache", "16GiB"},
    {"fs.read_ahead", "4MiB"},
    {"fs.create_time", "500us"},
    {"fs.unlink_time", "500us"},

    /* The server's kernel locks a folder for the whole of a change. */
    {"fs.folder_time", "1s"},
    {"fs.metadata_threads", "8"},
    {"fs.entry_time", "1us"},
    {"fs.attribute_cache", "100000"},
    {"fs.attribute_lifetime", "3s"},
    {0},
};

const struct fs_type fs_type_nfs = {
    .name = "nfs",
    .defaults = defaults,
    .partial_pages = PARTIAL_PAGES_AT_SERVER,
    .close_to_open = true,

    .folders = FOLDERS_ON_ONE_SERVER,
};
