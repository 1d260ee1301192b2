#include "base/pool.h"

#include "base/common.h"
#include "base/message.h"

#include <glib.h>
#include <sys/mman.h>

enum { SLAB_BYTES = 32 << 10, HUGE_PAGE = 2 << 20, REGION_BYTES = 16 << 20 };

/* Records are used in no order, so small pages would miss the TLB all the time. They keep off the
 * heap, and leave its huge pages to what has no pool. */
static char *slab_new(size_t size)
{
    static char *next;
    static size_t left;
    size = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    if (size > left) {
        left = MAX(size, REGION_BYTES);
        next = pool_table(1, left + HUGE_PAGE);
        if (!next)
            message_fatal("there is not enough memory for the simulator's records");
        next += -(uintptr_t)next % HUGE_PAGE;
    }
    next += size;
    left -= size;
    return next - size;
}

void *pool_table(size_t count, size_t size)
{
    size_t bytes;
    if (!g_size_checked_mul(&bytes, MAX(count, 1), size))
        return NULL;
    if (common_is_open())
        return common_allocate_zeros(bytes, CACHE_LINE);
    void *table = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (table == MAP_FAILED)
        return NULL;
    madvise(table, bytes, MADV_HUGEPAGE);
    return table;
}

void pool_grow(struct pool *pool)
{
    /* A larger record starts on a cache line, so that it lies in as few as it can. */
    size_t unit = pool->size > CACHE_LINE ? CACHE_LINE : sizeof(void *);
    size_t size = (pool->size + unit - 1) / unit * unit;
    size_t count = MAX(SLAB_BYTES / size, 1);
    char *slab = slab_new(count * size);
    while (count-- > 0)
        pool_give(pool, slab + count * size);
}
