#include "preload/libc/fold.h"

#include "preload/loader/interpose.h"
#include "preload/loader/per_rank.h"
#include "rank/folded.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096 };

struct block {
    char *begin;
    size_t size;
    int holders;
};

static struct per_rank held = PER_RANK(GSList *);
static PER_PROCESS GHashTable *blocks; /* by address */
static PER_PROCESS GSList *reusable;   /* the wholly folded ones */
static PER_PROCESS GRecMutex
    lock; /* the containers call free, which asks whether a block is folded */

#define LOCKED g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock)

static struct block *make_block(size_t size, const size_t *offsets, int count)
{
    char *begin = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (begin == MAP_FAILED)
        return NULL;
    for (const size_t *pair = offsets; pair < offsets + 2 * (size_t)count; pair += 2) {
        if (!folded_map(begin + MIN(pair[0], size), begin + MIN(pair[1], size))) {
            munmap(begin, size);
            return NULL;
        }
    }
    if (!blocks)
        blocks = g_hash_table_new(NULL, NULL);
    struct block *block = g_memdup2(&(struct block){begin, size, 0}, sizeof *block);
    g_hash_table_insert(blocks, begin, block);
    return block;
}

static void *hold(struct block *block)
{
    if (!block) {
        errno = ENOMEM;
        return NULL;
    }
    GSList **own = per_rank_get(&held);
    *own = g_slist_prepend(*own, block);
    block->holders++;
    return block->begin;
}

void *fold_allocate(size_t size)
{
    if (size > FOLDED_LARGEST)
        return hold(NULL);
    IN_SIMULATOR;
    LOCKED;
    /* Sizes are rounded up, so that ranks whose sizes differ a little still share a block. */
    size = (size_t)1 << g_bit_storage(MAX(size, (size_t)getpagesize()) - 1);
    GSList **own = per_rank_get(&held);
    for (const GSList *link = reusable; link; link = link->next)
        if (((struct block *)link->data)->size == size && !g_slist_find(*own, link->data))
            return hold(link->data);
    struct block *block = make_block(size, (const size_t[]){0, size}, 1);
    if (block)
        reusable = g_slist_prepend(reusable, block);
    return hold(block);
}

void *fold_allocate_partly(size_t size, const size_t *offsets, int count)
{
    IN_SIMULATOR;
    LOCKED;
    return hold(size > FOLDED_LARGEST ? NULL : make_block(MAX(size, 1), offsets, MAX(count, 0)));
}

static bool may_be_block(const void *pointer)
{
    return blocks && pointer && (uintptr_t)pointer % SMALLEST_PAGE == 0;
}

size_t fold_size(const void *pointer)
{
    if (G_LIKELY(!may_be_block(pointer)))
        return 0;
    LOCKED;
    const struct block *block = g_hash_table_lookup(blocks, pointer);
    return block ? block->size : 0;
}

bool fold_free(void *pointer)
{
    if (G_LIKELY(!may_be_block(pointer)))
        return false;
    LOCKED;
    struct block *block = g_hash_table_lookup(blocks, pointer);
    if (!block)
        return false;
    GSList **own = rank_current ? per_rank_find(&held) : NULL;
    if (own)
        *own = g_slist_remove(*own, block);
    if (--block->holders == 0) {
        reusable = g_slist_remove(reusable, block);
        g_hash_table_remove(blocks, pointer);
        munmap(block->begin, block->size);
        g_free(block);
    }
    return true;
}
