/* A transfer into pages that a rank has never touched costs it their first touch, as its own
 * computing would. The rank spends that time at its next call or look at a clock. */
#pragma once

#include "rank/rank.h"

struct filling {
    struct rank *rank; /* NULL if nothing is counted */
    int64_t faults;
};

struct filling first_touch_begin(const struct rank *owner, int64_t bytes);
void first_touch_end(const struct filling *filling);

/* To the end of the block, the simulator writes so many bytes of that rank's, which may be NULL. */
#define FILLS_MEMORY(owner, bytes) \
    __attribute__((cleanup(first_touch_end))) G_GNUC_UNUSED struct filling filling = \
        first_touch_begin(owner, bytes)
