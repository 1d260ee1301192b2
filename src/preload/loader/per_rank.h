/* State that only some ranks need: each gets its own record, zero-filled, when it first asks. */
#pragma once

#include "rank/runtime.h"

struct per_rank {
    size_t size;
    void **records;
};

#define PER_RANK(type) \
    { \
        .size = sizeof(type) \
    }

/* The running rank's record, or NULL if it has none. */
static inline void *per_rank_find(const struct per_rank *state)
{
    return state->records ? state->records[rank_of_thread()->place.rank] : NULL;
}

void *per_rank_get(struct per_rank *state);
