#include "base/huge_pages.h"

#include <glib.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static bool addresses_are_limited(void)
{
    struct rlimit all = {0}, data = {0};
    getrlimit(RLIMIT_AS, &all);
    getrlimit(RLIMIT_DATA, &data);
    return all.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}

void huge_pages_for_heap(bool wanted)
{
    /* The addresses that are set aside here would be missed by the ranks' stacks. */
    if (addresses_are_limited())
        return;
    enum { MOST = 1 << 30, SMALLEST_MAPPED_BLOCK = 32 << 20, USUAL_MAPPED_BLOCKS = 65536 };
    size_t page = (size_t)getpagesize();
    size_t size = MIN(MOST, (size_t)sysconf(_SC_PHYS_PAGES) / 16 * page);
    mallopt(M_MMAP_THRESHOLD, SMALLEST_MAPPED_BLOCK);
    mallopt(M_TRIM_THRESHOLD, MOST + SMALLEST_MAPPED_BLOCK);
    mallopt(M_MMAP_MAX, 0);
    char *block = malloc(size);
    mallopt(M_MMAP_MAX, USUAL_MAPPED_BLOCKS);
    if (block)
        madvise(block - (uintptr_t)block % page, size, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    free(block);
}
