#include "rank/reach.h"

#include "base/checksum.h"
#include "rank/rank.h"
#include "rank/stack.h"
#include "rank/state.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* A block is aligned, so it is readable as a whole or not at all. */
enum { BLOCK = 512, MOST_BLOCKS = 512, MOST_POINTERS = 2048, WORD = sizeof(uintptr_t) };

struct reach {
    int count;
    uintptr_t blocks[MOST_BLOCKS];
};

struct search {
    struct reach *reach;
    struct range plain;
    GArray *constant;   /* the ranges of code and constants */
    GArray *pointers;   /* in the order found */
    GHashTable *seen;   /* of those */
    GHashTable *copies; /* of blocks, by address; NULL for one that cannot be read */
};

static bool holds(struct range range, uintptr_t address)
{
    return (int64_t)address >= range.begin && (int64_t)address < range.end;
}

/* What brk has given, which can be read with no system call. Empty if its start is unknown. */
static struct range plain_heap(void)
{
    enum { START_BRK = 44 }; /* among the fields after the name in /proc/self/stat */
    static int64_t begin;
    if (!begin) {
        g_autofree char *text = NULL;
        g_file_get_contents("/proc/self/stat", &text, NULL, NULL);
        const char *name_end = text ? strrchr(text, ')') : NULL;
        g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", -1);
        if (g_strv_length(fields) > START_BRK)
            begin = g_ascii_strtoll(fields[START_BRK], NULL, 10);
        begin = begin > 0 ? begin : INT64_MAX;
    }
    return (struct range){begin, (int64_t)sbrk(0)};
}

static bool read_block(uintptr_t block, struct range plain, uintptr_t words[BLOCK / WORD])
{
    static long process;
    if (holds(plain, block) && holds(plain, block + BLOCK - 1))
        return memcpy(words, (const void *)block, BLOCK);
    if (!process)
        process = syscall(SYS_getpid);
    int own_errno = errno;
    ssize_t got = process_vm_readv((pid_t)process, &(struct iovec){words, BLOCK}, 1,
                                   &(struct iovec){(void *)block, BLOCK}, 1, 0);
    errno = own_errno;
    return got == BLOCK;
}

static int note_constants(struct dl_phdr_info *object, G_GNUC_UNUSED size_t size, void *ranges)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        int64_t begin = (int64_t)(object->dlpi_addr + segment->p_vaddr);
        struct range range = {begin, begin + (int64_t)segment->p_memsz};
        if (segment->p_type == PT_GNU_RELRO ||
            (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W)))
            g_array_append_val(ranges, range);
    }
    return 0;
}

/* These change as the rank passes between its program and the simulator. */
static bool is_restless(uintptr_t address)
{
    struct range ranks = {(int64_t)rank_at(0), (int64_t)rank_at(ranks_count())};
    return state_is_simulators(address) || holds(stacks_range(), address) || holds(ranks, address);
}

static bool may_be_heap(const struct search *search, uintptr_t address)
{
    if (holds(search->plain, address))
        return true;
    /* Mappings lie above the heap, and within 48 bits. */
    if ((int64_t)address < search->plain.end || address >> 48 || is_restless(address))
        return false;
    for (unsigned i = 0; i < search->constant->len; i++)
        if (holds(g_array_index(search->constant, struct range, i), address))
            return false;
    return true;
}

static void note_pointer(struct search *search, uintptr_t address)
{
    if (search->pointers->len < MOST_POINTERS && may_be_heap(search, address) &&
        g_hash_table_add(search->seen, (void *)address))
        g_array_append_val(search->pointers, address);
}

static void note_pointers(struct search *search, struct range range)
{
    for (int64_t at = (range.begin + WORD - 1) & -WORD; at + WORD <= range.end; at += WORD)
        note_pointer(search, *(const uintptr_t *)at);
}

/* Adds the block around the address, if it can, and returns its words or NULL. */
static const uintptr_t *take_block(struct search *search, uintptr_t address)
{
    uintptr_t block = address & -(uintptr_t)BLOCK, words[BLOCK / WORD];
    struct reach *reach = search->reach;
    void *copy = NULL;
    if (g_hash_table_lookup_extended(search->copies, (void *)block, NULL, &copy))
        return copy;
    if (reach->count < MOST_BLOCKS && !is_restless(block) &&
        read_block(block, search->plain, words)) {
        reach->blocks[reach->count++] = block;
        copy = g_memdup2(words, BLOCK);
    }
    g_hash_table_insert(search->copies, (void *)block, copy);
    return copy;
}

/* Takes the blocks of [begin, end), and notes the pointers among its first `followed` bytes. */
static void take(struct search *search, uintptr_t begin, uintptr_t end, size_t followed)
{
    const uintptr_t *words = NULL;
    for (uintptr_t at = begin; at < end; at += WORD) {
        if (at == begin || at % BLOCK == 0)
            words = take_block(search, at);
        if (words && at - begin < followed)
            note_pointer(search, words[at % BLOCK / WORD]);
    }
}

/* What glibc's malloc gives has its size in the word before it. Returns 0 if that is no size. */
static size_t likely_size(struct search *search, uintptr_t address)
{
    const uintptr_t *words = address % 16 == 0 ? take_block(search, address - WORD) : NULL;
    size_t size = words ? words[(address - WORD) % BLOCK / WORD] & ~(size_t)7 : 0;
    return size >= 32 && size % 16 == 0 && size >> 36 == 0 ? size - WORD : 0;
}

/* The fields of a structure lie at its start, or after its arrays. Pointers are followed only from
 * what is likely to be part of it, lest the search wander off through its neighbours. */
static void take_object(struct search *search, uintptr_t address, bool is_near)
{
    size_t followed_if_unsure = is_near ? 64 : 0;
    size_t size = likely_size(search, address);
    address &= -(uintptr_t)WORD;
    take(search, address, address + (size ? MIN(size, BLOCK) : BLOCK),
         size ? size : followed_if_unsure);
    if (size > BLOCK)
        take(search, address + size - BLOCK, address + size, BLOCK);
}

struct reach *reach_new(const void *registers, size_t size, const char *stack)
{
    g_autoptr(GArray) constant = g_array_new(FALSE, FALSE, sizeof(struct range));
    g_autoptr(GArray) pointers = g_array_new(FALSE, FALSE, sizeof(uintptr_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) copies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    dl_iterate_phdr(note_constants, constant);
    struct search search = {
        g_new0(struct reach, 1), plain_heap(), constant, pointers, seen, copies};

    /* What the loop has at hand is followed one step further before the rest comes. */
    note_pointers(&search, (struct range){(int64_t)registers, (int64_t)registers + (int64_t)size});
    unsigned next = 0;
    for (unsigned at_hand = pointers->len; next < at_hand; next++)
        take_object(&search, g_array_index(pointers, uintptr_t, next), true);
    struct range part;
    for (size_t i = 0; (part = state_part(stack, i)).begin; i++)
        note_pointers(&search, part);
    for (unsigned near = pointers->len; next < pointers->len && search.reach->count < MOST_BLOCKS;
         next++)
        take_object(&search, g_array_index(pointers, uintptr_t, next), next < near);
    return search.reach;
}

uint64_t reach_hash(const struct reach *reach)
{
    struct range plain = plain_heap();
    uint64_t sum = 0;
    for (int i = 0; i < reach->count; i++) {
        uintptr_t words[BLOCK / WORD];
        if (read_block(reach->blocks[i], plain, words))
            sum += checksum_add(reach->blocks[i], words, BLOCK);
    }
    return sum;
}
