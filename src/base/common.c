/* Blocks come in a few sizes for each power of two, and a free one waits for the next request of
 * its size. Addresses are plentiful, and only the pages that are touched take memory. */
#include "base/common.h"

#include "base/home.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    STEP_BITS = 2, /* four sizes for each power of two */
    SIZES = 64 << STEP_BITS,
    LARGE = 256 << 10,    /* from here, a block's pages may be given back to the host */
    MOST_IDLE = 128 << 20 /* bytes of large free blocks that keep theirs */
};

/* It comes just before what the caller gets. */
struct header {
    size_t size;    /* of the whole block */
    size_t skipped; /* from its start to the end of this */
};

struct free_block {
    struct free_block *next;
    bool has_pages;
};

#define HEAP ((struct heap *)COMMON_BEGIN)
#define FIRST_LARGE (COMMON_SIZE / 8)

struct heap {
    atomic_flag lock;
    size_t small_end, large_end, idle;
    struct free_block *free[SIZES];
};

static PER_PROCESS int descriptor = -1;
static PER_PROCESS ino_t inode;

/* mmap is replaced in a program, and the sanitizers replace it too. */
static bool map(uintptr_t address, size_t size, int flags, uintptr_t offset)
{
    return syscall(SYS_mmap, address, size, (long)(PROT_READ | PROT_WRITE),
                   (long)(flags | MAP_NORESERVE), (long)descriptor, offset) == (long)address;
}

static ino_t inode_of(int fd)
{
    struct stat status;
    return syscall(SYS_fstat, fd, &status) == 0 ? status.st_ino : 0;
}

bool common_join(int given, GError **error)
{
    descriptor = given;
    inode = inode_of(descriptor);
    if (map(COMMON_BEGIN, COMMON_SIZE, MAP_SHARED | MAP_FIXED_NOREPLACE, 0)) {
        madvise(HEAP, COMMON_SIZE, MADV_DONTDUMP);
        return true;
    }
    error_set(error, "cannot reserve addresses for the memory that they share: %s; see ulimit -v",
              g_strerror(errno));
    close(descriptor);
    descriptor = -1;
    return false;
}

bool common_open(GError **error)
{
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < COMMON_SIZE)
        return error_set(error,
                         "the memory that they share counts as a file, and ulimit -f is set");
    int made = memfd_create("farside-common", MFD_CLOEXEC);
    if (made < 0 || ftruncate(made, (off_t)COMMON_SIZE) != 0)
        return error_set(error, "cannot make the memory that they share: %s", g_strerror(errno));
    if (!common_join(made, error))
        return false;
    HEAP->small_end = PAGE;
    HEAP->large_end = FIRST_LARGE;
    return true;
}

bool common_is_open(void)
{
    return descriptor >= 0;
}

int common_descriptor(void)
{
    return descriptor;
}

struct range common_small_blocks(void)
{
    return (struct range){COMMON_BEGIN,
                          (int64_t)(COMMON_BEGIN + HEAP->small_end + -HEAP->small_end % PAGE)};
}

/* The program may have closed the descriptor. */
void common_leave(struct range spared)
{
    bool is_there = inode_of(descriptor) == inode;
    uintptr_t end = COMMON_BEGIN + COMMON_SIZE;
    uintptr_t parts[][2] = {{COMMON_BEGIN + FIRST_LARGE, spared.begin ? (size_t)spared.begin : end},
                            {spared.begin ? (size_t)spared.end : end, end}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        map(parts[i][0], parts[i][1] - parts[i][0],
            MAP_PRIVATE | MAP_FIXED | (is_there ? 0 : MAP_ANONYMOUS), parts[i][0] - COMMON_BEGIN);
    madvise(HEAP, COMMON_SIZE, MADV_DONTDUMP);
    if (is_there)
        syscall(SYS_close, descriptor);
    descriptor = -1;
}

bool common_show_at(void *address, const void *pages, size_t size)
{
    return map((uintptr_t)address, size, MAP_SHARED | MAP_FIXED, (uintptr_t)pages - COMMON_BEGIN);
}

static void lock(void)
{
    while (atomic_flag_test_and_set_explicit(&HEAP->lock, memory_order_acquire))
        syscall(SYS_sched_yield);
}

static void unlock(void)
{
    atomic_flag_clear_explicit(&HEAP->lock, memory_order_release);
}

void common_break_lock(void)
{
    unlock();
}

static unsigned step_bits_of(size_t size)
{
    return MAX(g_bit_storage(size - 1), 5 + STEP_BITS) - 1 - STEP_BITS;
}

static size_t whole_size(size_t size)
{
    return (((size - 1) >> step_bits_of(size)) + 1) << step_bits_of(size);
}

static struct free_block **list_of(size_t size)
{
    return &HEAP->free[(step_bits_of(size) << STEP_BITS) + (size >> step_bits_of(size))];
}

/* They read as zeros afterwards. */
static void drop_pages(void *begin, size_t size)
{
    int error = errno;
    if (syscall(SYS_madvise, begin, size, (long)MADV_REMOVE) != 0)
        memset(begin, 0, size);
    errno = error;
}

static char *take_fresh(size_t size)
{
    size_t *end = size < LARGE ? &HEAP->small_end : &HEAP->large_end;
    if (size > (size < LARGE ? FIRST_LARGE : COMMON_SIZE) - *end)
        return NULL;
    *end += size;
    return (char *)HEAP + *end - size;
}

static char *take(size_t size, bool zeros)
{
    lock();
    struct free_block *used = *list_of(size);
    char *block = used ? (char *)used : take_fresh(size);
    if (used) {
        *list_of(size) = used->next;
        HEAP->idle -= used->has_pages ? size : 0;
    }
    unlock();
    if (used && zeros && size >= LARGE)
        drop_pages(block, size);
    else if (used && zeros)
        memset(block, 0, size);
    return block;
}

static void *allocate(size_t size, size_t alignment, bool zeros)
{
    alignment = MAX(alignment, sizeof(struct header));
    bool fits = size < COMMON_SIZE && alignment < COMMON_SIZE;
    size_t whole = fits ? whole_size(MAX(size, 1) + alignment) : 0;
    char *block = fits ? take(whole, zeros) : NULL;
    if (!block) {
        errno = ENOMEM;
        return NULL;
    }
    size_t skipped = alignment - (uintptr_t)block % alignment;
    ((struct header *)(block + skipped))[-1] = (struct header){whole, skipped};
    return block + skipped;
}

void *common_allocate(size_t size, size_t alignment)
{
    return allocate(size, alignment, false);
}

void *common_allocate_zeros(size_t size, size_t alignment)
{
    return allocate(size, alignment, true);
}

static struct header header_of(const void *block)
{
    return ((const struct header *)block)[-1];
}

void *common_reallocate(void *block, size_t size)
{
    size_t room = header_of(block).size - header_of(block).skipped;
    if (size <= room && size >= room / 4)
        return block;
    void *moved = common_is_open() ? common_allocate(size, 1) : malloc(size);
    if (moved) {
        memcpy(moved, block, MIN(size, room));
        common_free(block);
    }
    return moved;
}

void common_free(void *block)
{
    if (!common_is_open())
        return;
    struct header header = header_of(block);
    struct free_block *freed = (struct free_block *)((char *)block - header.skipped);
    bool has_pages = header.size >= LARGE && HEAP->idle + header.size <= MOST_IDLE;
    if (header.size >= LARGE && !has_pages)
        drop_pages(freed, header.size);
    lock();
    *freed = (struct free_block){*list_of(header.size), has_pages};
    *list_of(header.size) = freed;
    HEAP->idle += has_pages ? header.size : 0;
    unlock();
}
