/* How much of a copy a last-level cache holds. It follows sizes, not addresses: each core goes
 * round and round its latest footprint, and the cores of a cache compete for its room. */
#pragma once

#include "models/pipe.h"

/* Pages fall on a cache's sets at random, so it misses well before it is full. */
#define CACHE_USABLE_SHARE (2.0 / 3)

struct cache_user {
    int64_t footprint;
    double seen; /* the cache's `passed` after this core's latest copy */
};

struct cache {
    struct pipe pipe;
    double size;
    double passed;    /* bytes, since the start */
    GPtrArray *users; /* made with the first */
};

void cache_add_user(struct cache *cache, struct cache_user *user);

/* Notes a copy of `bytes` out of `footprint`, and returns the share of it that is in the cache. */
double cache_use(struct cache *cache, struct cache_user *user, int64_t bytes, int64_t footprint);
