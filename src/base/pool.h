/* Free lists for the small records that a run makes and drops millions of times. */
#pragma once

#include <stddef.h>

struct pool {
    size_t size;
    void *free;
};

#define POOL_OF(type) \
    { \
        .size = sizeof(type) \
    }

void pool_grow(struct pool *pool);

/* Returns uninitialised memory. Never fails. */
static inline void *pool_take(struct pool *pool)
{
    if (!pool->free)
        pool_grow(pool);
    void *item = pool->free;
    pool->free = *(void **)item;
    __builtin_prefetch(pool->free);
    return item;
}

static inline void pool_give(struct pool *pool, void *item)
{
    *(void **)item = pool->free;
    pool->free = item;
}
