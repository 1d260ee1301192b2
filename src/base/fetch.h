/* Asking the processor for memory before it is needed. A large run has far more state than a cache
 * holds, and a miss that nothing overlaps costs more than a whole event. Any address will do,
 * but one that is not mapped, such as NULL, costs a walk through the page tables each time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

/* Always inline, as a compiler drops calls of a function that only prefetches. */
#define FETCHER __attribute__((always_inline)) static inline

FETCHER void fetch_line(const void *address)
{
    __builtin_prefetch(address);
}

/* The lines that `size` bytes would fill, from the one that holds `address` on. */
FETCHER void fetch_bytes(const void *address, size_t size)
{
#pragma GCC unroll 16
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        fetch_line((const void *)((uintptr_t)address + offset));
}
