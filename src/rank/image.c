#include "rank/image.h"

#include "base/message.h"
#include "base/range_tree.h"
#include "base/units.h"
#include "rank/folded.h"
#include "rank/internal.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From this size, moving a region's pages is faster than copying its bytes. */
#define SMALLEST_MOVED ((size_t)128 << 10)
/* The kernel moves a whole page table at once if both addresses are aligned alike to its span. */
#define PAGE_TABLE_SPAN ((size_t)2 << 20)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* Each moved region may cost each rank a mapping, and guarded stacks take half of Linux's limit. */
enum { SPARE_MAPPINGS = 28000 };

struct part {
    char *home;
    size_t size;
    char *parking; /* rank 0's */
    size_t stride;
    size_t head, moved; /* `moved` bytes of whole pages, after `head`, are moved and not copied */
    char *first_bytes;  /* what a rank starts with, before the zeros */
    size_t first_size;
};

static struct part *parts;
static size_t part_count;
static char *lowest, *highest;
static struct rank *in_place;
static struct range_node *folded;
static int spare_mappings = SPARE_MAPPINGS;

/* Where ranks are processes nothing is parked, and these are all that is known of the globals. */
static PER_PROCESS struct range *own_parts;
static PER_PROCESS size_t own_count;

static size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static char *parking_of(const struct part *part, const struct rank *rank)
{
    return part->parking + (size_t)rank->place.rank * part->stride;
}

static void fill(const struct rank *rank)
{
    for (uint32_t *filled = &rank_at(rank->place.rank)->parts_filled; *filled < part_count;
         ++*filled) {
        const struct part *part = &parts[*filled];
        memcpy(parking_of(part, rank), part->first_bytes, part->first_size);
    }
}

/* UCX, which comes with some libraries, patches mremap into one that loses its last argument. */
static void move_pages(char *from, char *to, size_t size)
{
    if (syscall(SYS_mremap, from, size, size, (long)(MREMAP_MAYMOVE | MREMAP_FIXED), to) == -1)
        message_fatal("cannot switch between the ranks' global variables: %s\n"
                      "  try fewer ranks, or a higher vm.max_map_count",
                      g_strerror(errno));
}

static void copy_edges(const struct part *part, char *to, const char *from)
{
    size_t tail = part->head + part->moved;
    memcpy(to, from, part->head);
    if (tail < part->size)
        memcpy(to + tail, from + tail, part->size - tail);
}

static void park(const struct part *part, const struct rank *rank)
{
    char *parking = parking_of(part, rank);
    copy_edges(part, parking, part->home);
    if (part->moved)
        move_pages(part->home + part->head, parking + part->head, part->moved);
}

static void bring_home(const struct part *part, const struct rank *rank)
{
    char *parking = parking_of(part, rank);
    copy_edges(part, part->home, parking);
    if (!part->moved)
        return;
    move_pages(parking + part->head, part->home + part->head, part->moved);
    /* Keeps the gap from being given to another mapping. */
    (void)mmap(parking + part->head, part->moved, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0);
}

void image_fetch(const struct rank *rank)
{
    if (part_count > 0)
        fetch_bytes(parking_of(parts, rank), 2 * (size_t)CACHE_LINE);
}

struct rank *rank_borrow_memory(struct rank *rank)
{
    struct rank *before = in_place;
    if (rank == before || !rank)
        return before;
    in_place = rank;
    if (part_count > 0)
        fill(rank);
    for (const struct part *part = parts; part < parts + part_count; part++) {
        if (before)
            park(part, before);
        bring_home(part, rank);
    }
    return before;
}

static const struct part *part_within(const char *begin, const char *end)
{
    if (end <= lowest || begin >= highest)
        return NULL;
    for (const struct part *part = parts; part < parts + part_count; part++)
        if (end > part->home && begin < part->home + part->size)
            return part;
    return NULL;
}

struct range image_range_within(struct range bytes)
{
    const struct part *part = part_within((const char *)bytes.begin, (const char *)bytes.end);
    return part ? (struct range){(int64_t)part->home, (int64_t)(part->home + part->size)}
                : (struct range){0, 0};
}

struct range image_part(size_t index)
{
    if (index < own_count)
        return own_parts[index];
    if (index >= part_count)
        return (struct range){0, 0};
    const struct part *part = &parts[index];
    return (struct range){(int64_t)part->home, (int64_t)(part->home + part->size)};
}

void *rank_memory(const struct rank *rank, const void *address)
{
    const char *byte = address;
    const struct part *part = rank == in_place ? NULL : part_within(byte, byte + 1);
    if (!part)
        return (void *)address;
    fill(rank);
    return parking_of(part, rank) + (byte - part->home);
}

bool rank_memory_is_in_place(const struct rank *rank, const void *begin, const void *end)
{
    return (rank == in_place || !part_within(begin, end)) && !rank_memory_is_far(rank, begin, end);
}

int64_t rank_memory_unbroken(const void *address, int64_t length)
{
    if (G_LIKELY(!folded))
        return length;
    struct range run = {(int64_t)address, (int64_t)address + length};
    for (const struct range_node *array;
         (array = range_tree_overlapping(folded, run)) && !range_contains(array->range, run);)
        run.end = array->range.begin > run.begin ? array->range.begin : array->range.end;
    return range_length(run);
}

static char *reserve(size_t stride, GError **error)
{
    size_t size = stride * (size_t)ranks_count() + PAGE_TABLE_SPAN;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    error_set(error, "cannot reserve %s of global variables for each of %d ranks: %s",
              units_format((double)stride, UNIT_SIZE).text, ranks_count(), g_strerror(errno));
    return NULL;
}

static bool plan_moving(struct part *part, GError **error)
{
    size_t page = (size_t)getpagesize();
    size_t alignment = part->size >= PAGE_TABLE_SPAN ? PAGE_TABLE_SPAN : page;
    part->head = -(uintptr_t)part->home % page;
    part->moved = (part->size - part->head) / page * page;
    part->stride = round_up(part->size + page, alignment);
    part->parking = reserve(part->stride, error);
    if (!part->parking)
        return false;
    part->parking += ((uintptr_t)part->home - (uintptr_t)part->parking) % alignment;
    spare_mappings -= ranks_count();
    return true;
}

/* A rank's copied parts lie side by side, each aligned as it is at home. */
static bool plan_copying(struct part *first, const struct part *end, GError **error)
{
    enum { ALIGNMENT = 16 };
    size_t stride = 0;
    for (struct part *part = first; part < end; part++)
        if (!part->moved)
            stride += round_up((uintptr_t)part->home % ALIGNMENT + part->size, ALIGNMENT);
    char *next = reserve(stride, error);
    if (!next)
        return false;
    for (struct part *part = first; part < end; part++)
        if (!part->moved) {
            size_t skew = (uintptr_t)part->home % ALIGNMENT;
            part->parking = next + skew;
            part->stride = stride;
            next += round_up(skew + part->size, ALIGNMENT);
        }
    return true;
}

static struct part part_of(struct image_region region)
{
    size_t size = (size_t)(region.end - region.begin);
    size_t first_size = (size_t)(CLAMP(region.zeros, region.begin, region.end) - region.begin);
    while (first_size > 0 && region.begin[first_size - 1] == 0)
        first_size--;
    return (struct part){.home = region.begin,
                         .size = size,
                         .head = size,
                         .first_bytes = memcpy(g_malloc(first_size + 1), region.begin, first_size),
                         .first_size = first_size};
}

/* The old list stays, as the processes that were forked with it still use it. */
static void note_own_parts(const struct image_region *regions, size_t count)
{
    struct range *longer = g_new(struct range, own_count + count);
    for (size_t i = 0; i < own_count; i++)
        longer[i] = own_parts[i];
    for (size_t i = 0; i < count; i++)
        longer[own_count++] = (struct range){(int64_t)regions[i].begin, (int64_t)regions[i].end};
    own_parts = longer;
}

bool image_add(const struct image_region *regions, size_t count, GError **error)
{
    if (ranks_are_processes) {
        note_own_parts(regions, count);
        return true;
    }
    parts = g_renew(struct part, parts, part_count + count);
    struct part *added = parts + part_count;
    for (size_t i = 0; i < count; i++) {
        added[i] = part_of(regions[i]);
        if (added[i].size >= SMALLEST_MOVED && ranks_count() <= spare_mappings &&
            !plan_moving(&added[i], error))
            return false;
        lowest = lowest ? MIN(lowest, regions[i].begin) : regions[i].begin;
        highest = MAX(highest, regions[i].end);
    }
    if (!plan_copying(added, added + count, error))
        return false;
    part_count += count;
    if (in_place) {
        fill(in_place);
        for (size_t i = 0; i < count; i++)
            bring_home(&added[i], in_place);
    }
    return true;
}

bool image_fold(struct range bytes, GError **error)
{
    if (!ranks_are_processes)
        range_tree_add(&folded, g_memdup2(&(struct range_node){.range = bytes}, sizeof *folded));
    return folded_map((char *)bytes.begin, (char *)bytes.end) ||
           error_set(error, "cannot fold a static array: %s", g_strerror(errno));
}
