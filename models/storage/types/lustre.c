/* Lustre 2.15: files striped over object storage targets, under extent locks. */
#include "models/storage/type.h"

static const struct fs_default defaults[] = {
    {"fs.targets", "16"},
    {"fs.metadata_servers", "1"},
    {"fs.rpc_size", "4MiB"},
    {"fs.process_bandwidth", "2GBps"},
    {"fs.client_bandwidth", "10GBps"},
    {"fs.dirty_limit", "2000MiB"},
    {"fs.read_cache", "4GiB"},
    {"fs.read_ahead", "64MiB"},
    {0},
};

const struct fs_type fs_type_lustre = {
    .name = "lustre",
    .defaults = defaults,
    .striping = STRIPING_PER_FILE,
    .locking = LOCKING_EXTENTS,
};
