#include "rank/state.h"

#include "rank/internal.h"
#include "rank/stack.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

/* The linker's names for the ends of the object that holds the simulator. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern const char _end[] __attribute__((visibility("hidden")));

/* By their numbers in DWARF. */
#if defined(__x86_64__)
static const int kept_registers[] = {3, 6, 12, 13, 14, 15};
#else
static const int kept_registers[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
                                     29, 72, 73, 74, 75, 76, 77, 78, 79};
#endif

/* A block is aligned, so it is readable as a whole or not at all. */
enum { BLOCK = 512 };

struct state_heap {
    int count;
    uintptr_t blocks[];
};

static bool is_in_simulator(uintptr_t address)
{
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)_end;
}

static bool holds(struct range range, uintptr_t address)
{
    return (int64_t)address >= range.begin && (int64_t)address < range.end;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *arg)
{
    struct glance *glance = arg;
    if (is_in_simulator(_Unwind_GetIP(frame)))
        return _URC_NO_REASON;
    glance->instruction = _Unwind_GetIP(frame);
    glance->stack = (const char *)_Unwind_GetCFA(frame);
    for (size_t i = 0; i < G_N_ELEMENTS(kept_registers); i++)
        glance->words[i] = _Unwind_GetGR(frame, kept_registers[i]);
    return _URC_END_OF_STACK;
}

static size_t stack_depth(const char *stack)
{
    struct range own = stack_range(rank_current->place.rank);
    return holds(own, (uintptr_t)stack) ? (size_t)(own.end - (int64_t)stack) : 0;
}

bool state_glance(struct glance *glance)
{
    enum { FIRST = G_N_ELEMENTS(kept_registers) };
    *glance = (struct glance){0};
    _Unwind_Backtrace(visit_frame, glance);
    size_t depth = stack_depth(glance->stack);
    if (depth > 0)
        memcpy(glance->words + FIRST, glance->stack,
               MIN(depth, (GLANCE_WORDS - FIRST) * sizeof *glance->words));
    return depth > 0;
}

/* Part 0 is the stack, and the others are globals. The range is empty past the last. */
static struct range part_of_state(const char *stack, size_t index)
{
    return index > 0 ? image_part(index - 1)
                     : (struct range){(int64_t)stack, (int64_t)(stack + stack_depth(stack))};
}

#define EACH_PART(part, stack) \
    struct range part; \
    for (size_t index = 0; (part = part_of_state(stack, index)).begin; index++)

size_t state_size(const char *stack)
{
    size_t size = 0;
    EACH_PART(part, stack)
        size += (size_t)(part.end - part.begin);
    return size;
}

static uint64_t word_at(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

uint64_t state_mix(uint64_t hash, const void *bytes, size_t size)
{
    const char *at = bytes;
    for (size_t i = 0; i < size; i += sizeof hash) {
        hash ^= size - i >= sizeof hash ? word_at(at + i, sizeof hash) : word_at(at + i, size - i);
        hash *= UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

uint64_t state_hash(const char *stack)
{
    uint64_t hash = rank_current->hidden_changes;
    EACH_PART(part, stack)
        hash = state_mix(hash, (const void *)part.begin, (size_t)(part.end - part.begin));
    return hash;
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

/* NULL if it cannot be read. The result is good until the next call. */
static const char *read_block(uintptr_t block, struct range plain)
{
    static char copy[BLOCK];
    if (holds(plain, block) && holds(plain, block + BLOCK - 1))
        return (const char *)block;
    static long process;
    if (!process)
        process = syscall(SYS_getpid);
    int own_errno = errno;
    ssize_t got = process_vm_readv((pid_t)process, &(struct iovec){copy, BLOCK}, 1,
                                   &(struct iovec){(void *)block, BLOCK}, 1, 0);
    errno = own_errno;
    return got == BLOCK ? copy : NULL;
}

struct search {
    struct state_heap *heap;
    int most_blocks, tries_left;
    struct range plain;
    GArray *constant; /* the ranges of code and constants */
    GHashTable *seen;
};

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

static bool may_be_heap(const struct search *search, uintptr_t address)
{
    if (holds(search->plain, address))
        return true;
    /* Mappings lie above the heap, and within 48 bits. */
    if ((int64_t)address < search->plain.end || address >> 48 || is_in_simulator(address) ||
        holds(stacks_range(), address))
        return false;
    for (unsigned i = 0; i < search->constant->len; i++)
        if (holds(g_array_index(search->constant, struct range, i), address))
            return false;
    return true;
}

static bool is_over(const struct search *search)
{
    return search->heap->count == search->most_blocks || search->tries_left == 0;
}

static void add_block(struct search *search, uintptr_t block)
{
    if (is_over(search) || is_in_simulator(block) || holds(stacks_range(), block) ||
        !g_hash_table_add(search->seen, (void *)block))
        return;
    search->tries_left--;
    if (read_block(block, search->plain))
        search->heap->blocks[search->heap->count++] = block;
}

/* A pointer leads to its block and the next, which hold the first fields of what it points to. */
static void follow_pointers(struct search *search, const char *bytes, size_t size)
{
    size_t word = sizeof(uintptr_t);
    for (size_t i = -(uintptr_t)bytes % word; i + word <= size && !is_over(search); i += word) {
        uintptr_t address = word_at(bytes + i, word);
        if (!may_be_heap(search, address))
            continue;
        add_block(search, address / BLOCK * BLOCK);
        add_block(search, address / BLOCK * BLOCK + BLOCK);
    }
}

static void follow_blocks(struct search *search, int first, int end)
{
    for (int i = first; i < MIN(end, search->heap->count) && !is_over(search); i++) {
        _Alignas(uintptr_t) char copy[BLOCK];
        const char *block = read_block(search->heap->blocks[i], search->plain);
        if (block)
            follow_pointers(search, memcpy(copy, block, BLOCK), BLOCK);
    }
}

struct state_heap *state_heap_new(const void *registers, size_t size, const char *stack,
                                  int most_blocks)
{
    g_autoptr(GArray) constant = g_array_new(FALSE, FALSE, sizeof(struct range));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    dl_iterate_phdr(note_constants, constant);
    struct state_heap *heap = g_malloc0(sizeof *heap + (size_t)most_blocks * sizeof *heap->blocks);
    struct search search = {heap, most_blocks / 2, 4 * most_blocks, plain_heap(), constant, seen};
    /* What the loop has at hand comes first, and may take half of the room. */
    follow_pointers(&search, registers, size);
    follow_blocks(&search, 0, heap->count);
    search.most_blocks = most_blocks;
    EACH_PART(part, stack)
        follow_pointers(&search, (const char *)part.begin, (size_t)(part.end - part.begin));
    follow_blocks(&search, 0, most_blocks);
    return heap;
}

uint64_t state_heap_hash(const struct state_heap *heap)
{
    struct range plain = plain_heap();
    uint64_t sum = 0;
    /* A sum, so that what one stretch changes and the next changes back cancels. */
    for (int i = 0; i < heap->count; i++) {
        const char *block = read_block(heap->blocks[i], plain);
        for (size_t at = 0; block && at < BLOCK; at += sizeof sum) {
            uint64_t word = (word_at(block + at, sizeof sum) + heap->blocks[i] + at) *
                            UINT64_C(0x9e3779b97f4a7c15);
            sum += (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
        }
    }
    return sum;
}
