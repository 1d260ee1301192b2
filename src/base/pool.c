#include "base/pool.h"

#include <glib.h>

enum { SLAB_BYTES = 32 * 1024 };

void pool_grow(struct pool *pool)
{
    size_t size = (pool->size + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
    size_t count = MAX(SLAB_BYTES / size, 1);
    char *slab = g_malloc_n(count, size);
    while (count-- > 0)
        pool_give(pool, slab + count * size);
}
