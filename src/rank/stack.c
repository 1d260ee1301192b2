#include "rank/stack.h"

#include "base/common.h"
#include "base/fetch.h"
#include "base/message.h"
#include "base/units.h"
#include "rank/rank.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* A guard costs two of the 65,530 mappings that Linux allows. More ranks get canaries. */
enum { MOST_GUARDED_RANKS = 16384, CANARY_ROOM = 64 };
#define CANARY UINT64_C(0x5afe57ac4b0770f5)
#define SMALLEST_STACK ((size_t)32 << 10)
#define USUAL_STACK ((size_t)8 << 20)
#define LARGEST_DEFAULT_STACK ((size_t)1 << 30)
#define ALL_STACKS ((size_t)128 << 30)

static char *base;
static size_t size, stride, total;
static bool guarded;

static size_t default_size(int count)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    size_t wanted = CLAMP(limit.rlim_cur, USUAL_STACK, LARGEST_DEFAULT_STACK);
    return MIN(wanted, ALL_STACKS / (size_t)MAX(count, 1));
}

static char *reserve(void)
{
    if (ranks_are_processes)
        return common_allocate_zeros(total, (size_t)getpagesize());
    char *memory = mmap(NULL, total, guarded ? PROT_NONE : PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

bool stacks_init(int count, const struct settings *settings, GError **error)
{
    size_t page = (size_t)getpagesize();
    size = settings->rank_stack_size ? (size_t)settings->rank_stack_size : default_size(count);
    size = (MAX(size, SMALLEST_STACK) + page - 1) / page * page;
    guarded = count <= MOST_GUARDED_RANKS || ranks_are_processes;
    /* A guard is as large as a stack, since one big local array steps over a small one. */
    stride = guarded ? 2 * size : size;
    /* With an even number of pages between them, stacks would compete for the same TLB entries. */
    stride |= page;
    errno = ENOMEM;
    base = g_size_checked_mul(&total, stride, (size_t)count + 1) ? reserve() : NULL;
    if (!base)
        return error_set(error,
                         "cannot reserve %d stacks of %s: %s\n"
                         "  try a smaller --set rank.stack_size, or a higher ulimit -v",
                         count, units_format((double)size, UNIT_SIZE).text, g_strerror(errno));
    madvise(base, total, MADV_NOHUGEPAGE);
    return true;
}

size_t stack_size(void)
{
    return size;
}

static char *end_of(int rank)
{
    return base + ((size_t)rank + 2) * stride;
}

/* It shares a page with the top of the stack below, so it costs no memory. */
static uint64_t *canary_of(int rank)
{
    return (uint64_t *)end_of(rank - 1) - 1;
}

/* The tops are spread over the cache's sets, unless the extra pages that this touches matter. */
char *stack_top(int rank)
{
    enum { LINES_PER_PAGE = 64, STEP = 11 };
    return end_of(rank) - CANARY_ROOM - (guarded ? rank * STEP % LINES_PER_PAGE * CACHE_LINE : 0);
}

struct range stack_range(int rank)
{
    return (struct range){(int64_t)(end_of(rank) - size), (int64_t)stack_top(rank)};
}

struct range stacks_range(void)
{
    return (struct range){(int64_t)base, (int64_t)(base + total)};
}

void *stack_prepare(int rank)
{
    if (!guarded)
        *canary_of(rank) = CANARY;
    else if (!ranks_are_processes &&
             mprotect(end_of(rank) - size, size, PROT_READ | PROT_WRITE) != 0)
        message_fatal("cannot make the stack of rank %d: %s", rank, g_strerror(errno));
    return stack_top(rank);
}

void stack_guard(int rank)
{
    mprotect(end_of(rank - 1), stride - size, PROT_NONE);
    /* This makes it a mapping of its own, whose use can be measured. */
    madvise(end_of(rank) - size, size, MADV_DODUMP);
}

void stack_fetch(int rank, const void *pointer)
{
    enum { WARM_BYTES = 14 * CACHE_LINE };
    if (!guarded)
        fetch_line(canary_of(rank));
    fetch_bytes(pointer, MIN(WARM_BYTES, (size_t)(stack_top(rank) - (const char *)pointer)));
}

bool stack_has_overflowed(int rank, const void *pointer)
{
    return (const char *)pointer < end_of(rank) - size || (!guarded && *canary_of(rank) != CANARY);
}

void stack_fail(const char *who, const char *where, const char *how)
{
    message_fatal("%s, %s: stack overflow, %s\n"
                  "  a rank's stack is %s; unless this is endless recursion, try "
                  "--set rank.stack_size=%zuKiB",
                  who, where, how, units_format((double)size, UNIT_SIZE).text, 8 * size / 1024);
}
