/* Free lists for the small records that a run makes and drops millions of times. */
#pragma once

#include "base/fetch.h"

struct pool {
    size_t size;
    void *free;
};

#define POOL_OF(type) \
    { \
        .size = sizeof(type) \
    }

void pool_grow(struct pool *pool);

/* `count` records of zeros that start on a cache line and last for the whole run, or NULL. */
void *pool_table(size_t count, size_t size);

/* Returns uninitialised memory. Never fails. */
static inline void *pool_take(struct pool *pool)
{
    if (!pool->free)
        pool_grow(pool);
    void *item = pool->free;
    pool->free = *(void **)item;
    fetch_line(pool->free);
    return item;
}

static inline void pool_give(struct pool *pool, void *item)
{
    *(void **)item = pool->free;
    pool->free = item;
}
