/* Finds an object's large static arrays, by its symbols and its debugging information. */
#pragma once

#include "preload/loader/objects.h"

struct static_array {
    struct range bytes; /* addresses */
    const char *name;
};

/* Appends those of `least` bytes or more that lie within `bytes`, by rising address. */
void arrays_find(const struct object *object, struct range bytes, int64_t least, GArray *arrays);
