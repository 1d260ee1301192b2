#include "preload/libc/heap.h"

#include "base/range.h"

#include "base/home.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* As in libc's heap, a block follows a word with its size and that word's, and three flags. */
enum { ALIGNMENT = 16, FLAGS = 7, IS_MAPPED = 2, SPARE_STEP = 16 << 20, PAGE = 4096 };

PER_PROCESS bool heap_is_abandoned;

static PER_PROCESS bool is_libcs;

/* dlsym allocates only for an error, and frees only that. So the first call is one of these. */
static void *find_and_malloc(size_t size);
static void *find_and_calloc(size_t count, size_t size);
static void *find_and_realloc(void *pointer, size_t size);
static void *find_and_memalign(size_t alignment, size_t size);
static void find_and_free(void *pointer);

PER_PROCESS struct allocator heap_next = {find_and_malloc, find_and_calloc, find_and_realloc,
                                          find_and_memalign, find_and_free};

static const struct allocator *find_next(void)
{
    heap_next = (struct allocator){dlsym(RTLD_NEXT, "malloc"), dlsym(RTLD_NEXT, "calloc"),
                                   dlsym(RTLD_NEXT, "realloc"), dlsym(RTLD_NEXT, "memalign"),
                                   dlsym(RTLD_NEXT, "free")};
    Dl_info found;
    is_libcs = dladdr(heap_next.malloc, &found) && g_str_equal(basename(found.dli_fname), LIBC_SO);
    return &heap_next;
}

static void *find_and_malloc(size_t size)
{
    return find_next()->malloc(size);
}

static void *find_and_calloc(size_t count, size_t size)
{
    return find_next()->calloc(count, size);
}

static void *find_and_realloc(void *pointer, size_t size)
{
    return find_next()->realloc(pointer, size);
}

static void *find_and_memalign(size_t alignment, size_t size)
{
    return find_next()->memalign(alignment, size);
}

static void find_and_free(void *pointer)
{
    find_next()->free(pointer);
}

void heap_abandon(void)
{
    heap_is_abandoned = true;
}

void *heap_spare_block(size_t alignment, size_t size)
{
    static PER_PROCESS char *next;
    static PER_PROCESS size_t left;
    alignment = MAX(alignment, ALIGNMENT);
    if (size > SIZE_MAX / 4)
        return NULL;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    size_t room = size + 2 * alignment;
    if (room > left) {
        size_t step = MAX(room, SPARE_STEP);
        char *pages = mmap(NULL, step, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED)
            return NULL;
        next = pages;
        left = step;
    }
    char *block = next + alignment - (uintptr_t)next % alignment;
    ((size_t *)block)[-1] = size + sizeof(size_t);
    next += room;
    left -= room;
    return block;
}

size_t heap_block_size(const void *pointer)
{
    if (!is_libcs)
        return 0;
    size_t header = ((const size_t *)pointer)[-1];
    return (header & ~(size_t)FLAGS) - (header & IS_MAPPED ? 2 : 1) * sizeof header;
}

/* Returns the part of the block, from its start, that now reads as zeros. */
static struct range drop_pages(char *block)
{
    int64_t start = (int64_t)block, end = start + (int64_t)heap_block_size(block);
    struct range pages = {(start + PAGE - 1) / PAGE * PAGE - start, end / PAGE * PAGE - start};
    bool dropped = !range_is_empty(pages) &&
                   madvise(block + pages.begin, (size_t)range_length(pages), MADV_DONTNEED) == 0;
    return dropped ? pages : (struct range){0};
}

void heap_drop_pages(void *pointer)
{
    drop_pages(pointer);
}

void *heap_fresh_block(size_t size)
{
    char *block = heap_malloc(size);
    if (!block)
        return NULL;
    struct range zeros = drop_pages(block);
    memset(block, 0, (size_t)zeros.begin);
    memset(block + zeros.end, 0, heap_block_size(block) - (size_t)zeros.end);
    return block;
}

void *heap_spare_copy(const void *pointer, size_t size)
{
    void *copy = heap_spare_block(1, size);
    if (!copy || !pointer)
        return copy;
    if (is_libcs)
        return memcpy(copy, pointer, MIN(size, heap_block_size(pointer)));
    /* The old block's end is not known, and the kernel stops where there is no memory. */
    process_vm_readv((pid_t)syscall(SYS_getpid), &(struct iovec){copy, size}, 1,
                     &(struct iovec){(void *)pointer, size}, 1, 0);
    return copy;
}
