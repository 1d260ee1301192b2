/* libc's heap, and a spare one for reporting a crash, which may have come from damage to it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* dlsym allocates, so it cannot be asked for these. */
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *pointer, size_t size) __asm__("__libc_realloc");
void *libc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void libc_free(void *pointer) __asm__("__libc_free");

extern bool heap_is_abandoned;

/* From now on blocks come from fresh pages, and none is freed. */
void heap_abandon(void);
void *heap_spare_block(size_t alignment, size_t size);

/* The usable bytes of a block of either heap. */
size_t heap_block_size(const void *pointer);

/* Gives a block's whole pages back to the host, as libc does for one that it has mapped. */
void heap_drop_pages(void *pointer);

/* As heap_calloc, but its pages are untouched, as those of a new mapping are. */
void *heap_fresh_block(size_t size);

void *heap_spare_copy(const void *pointer, size_t size);

static inline void *heap_malloc(size_t size)
{
    return G_UNLIKELY(heap_is_abandoned) ? heap_spare_block(1, size) : libc_malloc(size);
}

static inline void *heap_calloc(size_t size)
{
    return G_UNLIKELY(heap_is_abandoned) ? heap_spare_block(1, size) : libc_calloc(1, size);
}

static inline void *heap_memalign(size_t alignment, size_t size)
{
    return heap_is_abandoned ? heap_spare_block(alignment, size) : libc_memalign(alignment, size);
}

static inline void *heap_realloc(void *pointer, size_t size)
{
    return heap_is_abandoned ? heap_spare_copy(pointer, size) : libc_realloc(pointer, size);
}

static inline void heap_free(void *pointer)
{
    if (G_LIKELY(!heap_is_abandoned))
        libc_free(pointer);
}
