/* The memory of which each rank has its own copy: globals and thread-locals. One rank's copy is in
 * place, where the program expects it, and the others are parked. */
#pragma once

#include "base/range.h"
#include "rank/rank.h"

struct image_region {
    char *begin, *end;
    char *zeros; /* from here to the end, it starts as zeros */
};

/* Gives every rank a copy of the regions as they are now. Call it after ranks_init. */
bool image_add(const struct image_region *regions, size_t count, GError **error);

/* Folds static memory that is in no region. */
bool image_fold(struct range bytes, GError **error);

/* The addresses of a region that has some of those bytes; empty if there is none. */
struct range image_range_within(struct range bytes);
