#include "preload/libc/heap.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* As in libc's heap, a block follows a word with its size and that word's, and three flags. */
enum { ALIGNMENT = 16, FLAGS = 7, IS_MAPPED = 2, SPARE_STEP = 16 << 20 };

bool heap_is_abandoned;

void heap_abandon(void)
{
    heap_is_abandoned = true;
}

void *heap_spare_block(size_t alignment, size_t size)
{
    static char *next;
    static size_t left;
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
    size_t header = ((const size_t *)pointer)[-1];
    return (header & ~(size_t)FLAGS) - (header & IS_MAPPED ? 2 : 1) * sizeof header;
}

void *heap_spare_copy(const void *pointer, size_t size)
{
    void *copy = heap_spare_block(1, size);
    if (!copy || !pointer)
        return copy;
    return memcpy(copy, pointer, MIN(size, heap_block_size(pointer)));
}
