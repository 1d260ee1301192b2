/* One read or write call, from its start to its return. */
#pragma once

#include "models/storage/client.h"

enum access_flag {
    ACCESS_DIRECT = 1,   /* past the client's caches */
    ACCESS_UNLISTED = 2, /* the model's own, which emits no access_event */
};

/* As storage_access. */
bool storage_access_start(struct storage_file *file, struct place client, enum storage_op op,
                          struct range range, unsigned flags, struct callback done);
