/* The program's heap, and a spare one for reporting a crash, which may have come from damage to it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* That of the next library that has one: libc's, or the program's own choice. */
extern struct allocator {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *pointer, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    void (*free)(void *pointer);
} heap_next;

extern bool heap_is_abandoned;

/* From now on blocks come from fresh pages, and none is freed. */
void heap_abandon(void);
void *heap_spare_block(size_t alignment, size_t size);

/* The usable bytes of a block of either heap; 0 if the program's allocator is not libc's. */
size_t heap_block_size(const void *pointer);

/* Gives a block's whole pages back to the host, as libc does for one that it has mapped. */
void heap_drop_pages(void *pointer);

/* As heap_calloc, but its pages are untouched, as those of a new mapping are. */
void *heap_fresh_block(size_t size);

void *heap_spare_copy(const void *pointer, size_t size);

static inline void *heap_malloc(size_t size)
{
    return G_UNLIKELY(heap_is_abandoned) ? heap_spare_block(1, size) : heap_next.malloc(size);
}

static inline void *heap_calloc(size_t size)
{
    return G_UNLIKELY(heap_is_abandoned) ? heap_spare_block(1, size) : heap_next.calloc(1, size);
}

static inline void *heap_memalign(size_t alignment, size_t size)
{
    return heap_is_abandoned ? heap_spare_block(alignment, size)
                             : heap_next.memalign(alignment, size);
}

static inline void *heap_realloc(void *pointer, size_t size)
{
    return heap_is_abandoned ? heap_spare_copy(pointer, size) : heap_next.realloc(pointer, size);
}

static inline void heap_free(void *pointer)
{
    if (G_LIKELY(!heap_is_abandoned))
        heap_next.free(pointer);
}
