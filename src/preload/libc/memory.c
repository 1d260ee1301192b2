#include "preload/libc/memory.h"

#include "base/common.h"
#include "base/huge_pages.h"
#include "preload/libc/fold.h"
#include "preload/libc/heap.h"
#include "preload/loader/interpose.h"
#include "preload/loader/objects.h"
#include "preload/loader/private.h"
#include "rank/owner.h"

#include <malloc.h>
#include <string.h>

enum { FOLDED_ALIGNMENT = 4096, MOST_RANKS_ON_SMALL_PAGES = 8192 };

static size_t fold_threshold = SIZE_MAX;
static PER_PROCESS size_t last_refusal;
static bool notes_owners, heap_keeps_pages;

void memory_init(void)
{
    heap_keeps_pages = !common_is_open() && !private_allocator();
    /* Computing is measured by the page. In a large run each rank has little memory, and the
     * simulator's own speed counts for more. */
    if (heap_keeps_pages)
        huge_pages_for_heap(ranks_settings()->compute_mode == COMPUTE_OFF ||
                            ranks_count() > MOST_RANKS_ON_SMALL_PAGES);
    last_refusal = 0; /* that was no request of the program's */
    if (ranks_settings()->memory_fold_threshold > 0)
        fold_threshold = (size_t)ranks_settings()->memory_fold_threshold;
    notes_owners = ranks_settings()->rma_unattached == RMA_UNATTACHED_ALLOW;
}

size_t memory_last_refusal(void)
{
    return last_refusal;
}

static void *noted(void *pointer, size_t size)
{
    if (G_UNLIKELY(!pointer && size > 0))
        last_refusal = size;
    if (G_UNLIKELY(notes_owners) && called_by_program())
        owner_note_block(pointer, size);
    if (pointer && called_by_program())
        rank_gain_memory(pointer, size);
    return pointer;
}

static void forget(void *pointer)
{
    if (G_UNLIKELY(notes_owners))
        owner_forget_block(pointer);
    if (pointer && called_by_program()) {
        size_t folded = fold_size(pointer);
        rank_lose_memory(pointer, folded ? folded : heap_block_size(pointer));
    }
}

/* The buffers of C's and Fortran's files must keep their contents. */
static bool folds(size_t size, const void *caller)
{
    if (G_LIKELY(size < fold_threshold) || !called_by_program())
        return false;
    const struct object *object = object_holding(caller);
    return object && (object->is_private || object->is_runtime) &&
           !library_is(object->soname, LIBRARY_FORTRAN_UNITS);
}

#define FOLDS(size) folds(size, __builtin_return_address(0))

INTERPOSE void *malloc(size_t size)
{
    return noted(FOLDS(size) ? fold_allocate(size) : heap_malloc(size), size);
}

INTERPOSE void *calloc(size_t count, size_t size)
{
    size_t total;
    if (!g_size_checked_mul(&total, count, size))
        total = SIZE_MAX;
    if (FOLDS(total))
        return noted(fold_allocate(total), total);
    bool is_fresh = called_by_program() && heap_keeps_pages && rank_maps_block(total, false);
    return noted(is_fresh ? heap_fresh_block(total) : heap_calloc(total), total);
}

/* The heap that ranks share keeps its pages, and would spare the program their next first touch. */
static void release(void *pointer)
{
    if (pointer && called_by_program() && heap_keeps_pages &&
        rank_maps_block(heap_block_size(pointer), true))
        heap_drop_pages(pointer);
    heap_free(pointer);
}

INTERPOSE void free(void *pointer)
{
    if (G_UNLIKELY(common_holds(pointer))) { /* from GLib */
        common_free(pointer);
        return;
    }
    forget(pointer);
    if (!fold_free(pointer))
        release(pointer);
}

INTERPOSE size_t malloc_usable_size(void *pointer)
{
    size_t size = fold_size(pointer);
    return size ? size : REAL(malloc_usable_size)(pointer);
}

INTERPOSE void *realloc(void *pointer, size_t size)
{
    if (G_UNLIKELY(common_holds(pointer)))
        return common_reallocate(pointer, size);
    bool fold = FOLDS(size);
    forget(pointer);
    if (!fold && !fold_size(pointer))
        return noted(heap_realloc(pointer, size), size);
    void *moved = noted(fold ? fold_allocate(size) : heap_malloc(size), size);
    if (moved && !fold)
        memcpy(moved, pointer, MIN(size, fold_size(pointer)));
    if (moved)
        free(pointer);
    return moved;
}

INTERPOSE void *aligned_alloc(size_t alignment, size_t size)
{
    bool fold = alignment <= FOLDED_ALIGNMENT && FOLDS(size);
    return noted(fold ? fold_allocate(size) : heap_memalign(alignment, size), size);
}

INTERPOSE int posix_memalign(void **pointer, size_t alignment, size_t size)
{
    void *block = heap_is_abandoned ? heap_memalign(alignment, size) : NULL;
    if (alignment <= FOLDED_ALIGNMENT && FOLDS(size))
        block = fold_allocate(size);
    int failure = block ? 0 : REAL(posix_memalign)(&block, alignment, size);
    if (!failure)
        *pointer = noted(block, size);
    return failure;
}
