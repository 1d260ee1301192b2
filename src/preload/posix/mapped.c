/* Mapped files. Their pages start out protected, so that the first read and the first write of each
 * is a fault, which the rank then owes as a read or write of the file. */
#include "base/home.h"
#include "base/range_tree.h"
#include "preload/posix/owed.h"
#include "preload/posix/posix.h"
#include "rank/files.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A fault that continues a run of pages takes this share of the run along, so that a long run has
 * few faults, and is overcharged by no more. */
enum { PAGE = 4096, RUN_SHARE = 64 };

/* A page that faults again takes up to this many on each side along, if they cost nothing. */
enum { MOST_AROUND = 512 };

enum page_state { PAGE_READ = 1, PAGE_WRITTEN = 2 };

/* A part of a mapping that has one protection. */
struct mapped {
    struct range_node node; /* its addresses */
    struct opening *opening;
    int64_t offset; /* in the file */
    int protection; /* that the program wants */
    bool shared;
    uint8_t *pages;   /* enum page_state */
    struct range run; /* of pages, that the last faults made */
    GList in_opening;
};

static PER_PROCESS struct range_node *tree;

static void *map_on_host(void *address, size_t size, int protection, int flags, int fd,
                         off_t offset)
{
    return (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
}

static int protect(struct range addresses, int protection)
{
    return (int)syscall(SYS_mprotect, addresses.begin, range_length(addresses), protection);
}

static struct range addresses_of(const void *address, size_t size)
{
    int64_t begin = (intptr_t)address;
    return (struct range){begin,
                          begin + (int64_t)(MIN(size, INT64_MAX / 2) + PAGE - 1) / PAGE * PAGE};
}

static struct mapped *first_mapped(struct range addresses)
{
    return tree && !range_is_empty(addresses)
               ? (struct mapped *)range_tree_overlapping(tree, addresses)
               : NULL;
}

static struct mapped *mapped_at(const void *address)
{
    return first_mapped((struct range){(intptr_t)address, (intptr_t)address + 1});
}

static struct mapped *track(struct mapped like, struct range addresses)
{
    struct mapped *mapped = g_new(struct mapped, 1);
    *mapped = (struct mapped){
        {.range = addresses},     like.opening, like.offset,
        like.protection,          like.shared,  g_malloc0((size_t)range_length(addresses) / PAGE),
        .in_opening.data = mapped};
    mapped->opening->references++;
    g_queue_push_tail_link(&mapped->opening->mappings, &mapped->in_opening);
    range_tree_add(&tree, &mapped->node);
    return mapped;
}

static void untrack(struct mapped *mapped)
{
    range_tree_remove(&tree, &mapped->node);
    g_queue_unlink(&mapped->opening->mappings, &mapped->in_opening);
    owed_release(mapped->opening);
    g_free(mapped->pages);
    g_free(mapped);
}

static void track_part(const struct mapped *whole, struct range part, int protection)
{
    if (range_is_empty(part))
        return;
    int64_t skipped = part.begin - whole->node.range.begin;
    struct mapped *mapped = track(*whole, part);
    mapped->offset += skipped;
    mapped->protection = protection;
    memcpy(mapped->pages, whole->pages + skipped / PAGE, (size_t)range_length(part) / PAGE);
}

/* Gives what is mapped within `addresses` another protection or, with -1, forgets it. */
static void change(struct range addresses, int protection)
{
    for (struct mapped *whole; (whole = first_mapped(addresses));) {
        struct range all = whole->node.range, inside = range_intersect(all, addresses);
        track_part(whole, (struct range){all.begin, inside.begin}, whole->protection);
        track_part(whole, (struct range){inside.end, all.end}, whole->protection);
        if (protection >= 0) {
            track_part(whole, inside, protection);
            protect(inside, PROT_NONE);
        }
        untrack(whole);
        addresses.begin = inside.end;
    }
}

static void change_if_mapped(struct range addresses, int protection)
{
    if (!tree || !called_by_rank())
        return;
    IN_SIMULATOR;
    change(addresses, protection);
}

static void protect_all(void)
{
    struct range left = {0, INT64_MAX};
    for (const struct mapped *mapped; (mapped = first_mapped(left));
         left.begin = mapped->node.range.end)
        protect(mapped->node.range, PROT_NONE);
}

static uint8_t state_after(const struct mapped *mapped, bool write)
{
    return write && mapped->shared ? PAGE_WRITTEN : PAGE_READ;
}

/* Only a shared mapping is written back, and a private one reads the page that it copies. */
static void touch_pages(struct mapped *mapped, struct range pages, bool write, const void *caller)
{
    uint8_t wanted = state_after(mapped, write);
    int64_t file_size = posix_io_size(mapped->opening->rank, mapped->opening->number);
    for (int64_t page = pages.begin; page < pages.end; page++) {
        int64_t offset = mapped->offset + page * PAGE;
        struct range range = {offset, MIN(offset + PAGE, file_size)};
        if (!(mapped->pages[page] & wanted) && !range_is_empty(range))
            owed_transfer(mapped->opening, wanted == PAGE_READ ? POSIX_READ : POSIX_WRITE, range,
                          caller);
        mapped->pages[page] |= wanted | PAGE_READ;
    }
    int64_t base = mapped->node.range.begin;
    struct range addresses = {base + pages.begin * PAGE, base + pages.end * PAGE};
    int protection = mapped->protection & (write ? ~0 : ~PROT_WRITE);
    protection |= mapped->protection & PROT_WRITE ? PROT_READ : 0;
    /* The host allows all ranks together only so many different protections. Pages that fault
     * again cost nothing. */
    if (protect(addresses, protection) != 0) {
        protect_all();
        if (protect(addresses, protection) != 0)
            protect(mapped->node.range, mapped->protection);
    }
}

/* The pages around one that are paid for as it is. */
static struct range paid_around(const struct mapped *mapped, int64_t page, uint8_t state)
{
    struct range pages = {page, page + 1};
    int64_t end = MIN(page + MOST_AROUND, range_length(mapped->node.range) / PAGE);
    while (pages.begin > MAX(page - MOST_AROUND, 0) && mapped->pages[pages.begin - 1] & state)
        pages.begin--;
    while (pages.end < end && mapped->pages[pages.end] & state)
        pages.end++;
    return pages;
}

bool posix_take_fault(const void *address, bool write, const void *instruction)
{
    if (!tree)
        return false;
    IN_SIMULATOR;
    struct mapped *mapped = mapped_at(address);
    if (!mapped || !(mapped->protection & (write ? PROT_WRITE : PROT_READ | PROT_WRITE)))
        return false;
    int64_t page = ((intptr_t)address - mapped->node.range.begin) / PAGE;
    uint8_t state = state_after(mapped, write);
    if (mapped->pages[page] & state) {
        touch_pages(mapped, paid_around(mapped, page, state), write, instruction);
        return true;
    }
    if (page != mapped->run.end)
        mapped->run = (struct range){page, page};
    mapped->run.end = MIN(page + 1 + range_length(mapped->run) / RUN_SHARE,
                          range_length(mapped->node.range) / PAGE);
    touch_pages(mapped, (struct range){page, mapped->run.end}, write, instruction);
    return true;
}

void posix_explain_bus_error(const void *address)
{
    const struct mapped *mapped = mapped_at(address);
    struct stat status;
    if (mapped && REAL(stat)(mapped->opening->paths.host, &status) == 0 &&
        mapped->offset + ((intptr_t)address - mapped->node.range.begin) < status.st_size)
        files_check_host(ENOSPC, mapped->opening->paths.modelled);
}

void posix_touch(void *bytes, size_t size, bool write)
{
    if (G_LIKELY(!tree))
        return;
    IN_SIMULATOR;
    struct range left = {(intptr_t)bytes, (intptr_t)bytes + (int64_t)MIN(size, INT64_MAX / 2)};
    for (struct mapped *mapped; (mapped = first_mapped(left));
         left.begin = mapped->node.range.end) {
        struct range inside = range_intersect(left, mapped->node.range);
        int64_t base = mapped->node.range.begin;
        struct range pages = {(inside.begin - base) / PAGE, (inside.end - base + PAGE - 1) / PAGE};
        if (mapped->protection & (write ? PROT_WRITE : PROT_READ | PROT_WRITE))
            touch_pages(mapped, pages, write, NULL);
    }
}

/* What is written after a sync must be written back again. */
void mappings_clean(struct opening *opening)
{
    for (GList *link = opening->mappings.head; link; link = link->next) {
        struct mapped *mapped = link->data;
        size_t count = (size_t)range_length(mapped->node.range) / PAGE;
        for (uint8_t *page = mapped->pages;
             (page =
                  memchr(page, PAGE_READ | PAGE_WRITTEN, count - (size_t)(page - mapped->pages)));)
            *page = PAGE_READ;
        protect(mapped->node.range, PROT_NONE);
    }
}

void mappings_end(struct opening *opening)
{
    for (struct mapped *mapped; (mapped = g_queue_peek_head(&opening->mappings));) {
        protect(mapped->node.range, mapped->protection);
        untrack(mapped);
    }
}

static void begin_mapping(struct mapped like, void *address, size_t size, bool populate,
                          const void *caller)
{
    struct mapped *mapped = track(like, addresses_of(address, size));
    protect(mapped->node.range, PROT_NONE);
    if (populate)
        touch_pages(mapped, (struct range){0, range_length(mapped->node.range) / PAGE}, false,
                    caller);
}

INTERPOSE void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    const struct descriptor *descriptor = flags & MAP_ANONYMOUS ? NULL : descriptor_find(fd);
    void *made = map_on_host(address, size, protection, flags,
                             descriptor ? descriptor_on_host(fd) : fd, offset);
    if (made != MAP_FAILED && flags & MAP_FIXED)
        change_if_mapped(addresses_of(made, size), -1);
    if (made != MAP_FAILED && flags & MAP_ANONYMOUS && protection != PROT_NONE &&
        called_by_program())
        rank_gain_memory(made, size);
    if (made == MAP_FAILED || !descriptor || !called_by_program() || protection & PROT_EXEC ||
        descriptor->opening->rank != rank_current)
        return made;
    posix_watch_streams();
    IN_SIMULATOR;
    begin_mapping((struct mapped){.opening = descriptor->opening,
                                  .offset = offset,
                                  .protection = protection,
                                  .shared = flags & MAP_SHARED},
                  made, size, flags & (MAP_POPULATE | MAP_LOCKED), CALLER);
    return made;
}
ALSO_NAMED(mmap, mmap64);

INTERPOSE int munmap(void *address, size_t size)
{
    int result = (int)syscall(SYS_munmap, address, size);
    if (result == 0)
        change_if_mapped(addresses_of(address, size), -1);
    if (result == 0 && called_by_program())
        rank_lose_memory(address, size);
    return result;
}

INTERPOSE int mprotect(void *address, size_t size, int protection)
{
    int result = protect(addresses_of(address, size), protection);
    if (result == 0)
        change_if_mapped(addresses_of(address, size), protection & PROT_EXEC ? -1 : protection);
    return result;
}

INTERPOSE void *mremap(void *address, size_t size, size_t new_size, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    void *wanted = flags & MREMAP_FIXED ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    struct range old = addresses_of(address, size);
    if (!tree || !called_by_rank())
        return (void *)syscall(SYS_mremap, address, size, new_size, flags, wanted);
    IN_SIMULATOR;
    const struct mapped *mapped = first_mapped(old);
    /* The kernel moves only what has one protection. */
    if (mapped)
        protect(old, PROT_NONE);
    void *made = (void *)syscall(SYS_mremap, address, size, new_size, flags, wanted);
    if (!mapped || made == MAP_FAILED)
        return made;
    struct mapped like = *mapped;
    like.offset += old.begin - mapped->node.range.begin;
    change(old, -1);
    change(addresses_of(made, new_size), -1);
    begin_mapping(like, made, new_size, false, CALLER);
    return made;
}

INTERPOSE int msync(void *address, size_t size, int flags)
{
    if (!tree || !called_by_program() || !(flags & MS_SYNC))
        return REAL(msync)(address, size, flags);
    struct visit visit = visit_begin(CALLER);
    struct range left = addresses_of(address, size);
    /* The modelled file is synced, and the host's is left to the host. */
    int result = REAL(msync)(address, size, first_mapped(left) ? MS_ASYNC : flags);
    for (struct mapped *mapped; result == 0 && (mapped = first_mapped(left));) {
        struct opening *opening = mapped->opening;
        left.begin = mapped->node.range.end;
        mappings_clean(opening);
        if (opening->rank == rank_current)
            visit_spend(&visit, (struct posix_call){POSIX_SYNC, .file = opening->number});
    }
    visit_end(&visit);
    return result;
}
