#include "preload/libc/fold.h"

#include "preload/loader/interpose.h"
#include "preload/loader/per_rank.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each repeat of the pages is a mapping, and Linux allows only so many. */
enum { SMALLEST_PAGE = 4096, SMALLEST_REPEAT = 4 << 20, MOST_REPEATS = 64 };
#define LARGEST_BLOCK ((size_t)1 << 44)

struct block {
    char *begin;
    size_t size;
    int holders;
};

static struct per_rank held = PER_RANK(GSList *);
static GHashTable *blocks; /* by address */
static GSList *reusable;   /* the wholly folded ones */
static GRecMutex lock;     /* the containers call free, which asks whether a block is folded */

#define LOCKED g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock)

static bool fold_pages(char *begin, size_t size)
{
    static int pages = -1;
    if (pages < 0) {
        pages = memfd_create("farside-folded", MFD_CLOEXEC);
        if (pages < 0 || ftruncate(pages, (off_t)LARGEST_BLOCK / MOST_REPEATS) != 0)
            return false;
    }
    size_t repeat = SMALLEST_REPEAT;
    while (repeat * MOST_REPEATS < size)
        repeat *= 2;
    for (size_t done = 0; done < size; done += repeat)
        if (mmap(begin + done, MIN(repeat, size - done), PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_FIXED, pages, 0) == MAP_FAILED)
            return false;
    return true;
}

static struct block *make_block(size_t size, const size_t *offsets, int count)
{
    char *begin = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (begin == MAP_FAILED)
        return NULL;
    size_t page = (size_t)getpagesize();
    for (const size_t *pair = offsets; pair < offsets + 2 * (size_t)count; pair += 2) {
        size_t start = (pair[0] + page - 1) / page * page;
        size_t stop = MIN(pair[1], size) / page * page;
        if (start < stop && !fold_pages(begin + start, stop - start)) {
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
    if (size > LARGEST_BLOCK)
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
    return hold(size > LARGEST_BLOCK ? NULL : make_block(MAX(size, 1), offsets, MAX(count, 0)));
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
