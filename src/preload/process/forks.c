#include "preload/process/forks.h"

#include "base/common.h"
#include "base/message.h"
#include "preload/loader/interpose.h"
#include "rank/stack.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, SMALL_STACK = 64 << 10 };

struct copy {
    struct range original;
    char *bytes;
};

static PER_PROCESS struct range common_globals;

static __thread struct {
    bool keeps_common, entered, was_in_program;
    struct copy globals, small_blocks;
    struct copy stack; /* here `bytes` is where the original waits */
} fork_now;

static size_t size_of(struct copy copy)
{
    return (size_t)range_length(copy.original);
}

static void *checked(long address)
{
    if (address == -1)
        message_fatal("cannot copy the simulator's memory for a fork: %s", g_strerror(errno));
    return (void *)address;
}

static char *map_fresh(int64_t address, size_t size)
{
    return checked(syscall(
        SYS_mmap, address, size, (long)(PROT_READ | PROT_WRITE),
        (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0)), -1L, 0L));
}

static void move_pages(const void *from, size_t size, const void *to)
{
    checked(syscall(SYS_mremap, from, size, size, (long)(MREMAP_MAYMOVE | MREMAP_FIXED), to));
}

/* A word at a time, since a sanitizer's memcpy would object to the gaps between variables. */
static void copy_words(void *to, const void *from, size_t size)
{
    size_t words = size / sizeof(uint64_t);
    __asm__ volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(words) : : "memory");
}

static struct copy copy_of(struct range original)
{
    struct copy copy = {original, map_fresh(0, (size_t)range_length(original))};
    copy_words(copy.bytes, (void *)original.begin, size_of(copy));
    return copy;
}

static void put_in_place(struct copy copy)
{
    move_pages(copy.bytes, size_of(copy), (void *)copy.original.begin);
}

static void drop(struct copy copy)
{
    syscall(SYS_munmap, copy.bytes, size_of(copy));
}

/* Both processes go on from the same stack, so that is the parent's own during the fork. */
static void make_stack_own(void *in_use)
{
    struct copy *stack = &fork_now.stack;
    int64_t skipped = (int64_t) * (void **)in_use / PAGE * PAGE - stack->original.begin;
    stack->bytes = map_fresh(0, size_of(*stack));
    move_pages((void *)stack->original.begin, size_of(*stack), stack->bytes);
    copy_words(map_fresh(stack->original.begin, size_of(*stack)) + skipped, stack->bytes + skipped,
               size_of(*stack) - (size_t)skipped);
}

static void make_stack_common(void *in_use)
{
    struct copy stack = fork_now.stack;
    int64_t skipped = (int64_t) * (void **)in_use / PAGE * PAGE - stack.original.begin;
    copy_words(stack.bytes + skipped, (char *)stack.original.begin + skipped,
               size_of(stack) - (size_t)skipped);
    put_in_place(stack);
}

/* The function gets the address of this stack's pointer. */
static void run_off_stack(callback_function *function)
{
    static PER_PROCESS _Alignas(CACHE_LINE) char other_stack[SMALL_STACK];
    static PER_PROCESS struct fiber fiber;
    fiber_init(&fiber, other_stack + SMALL_STACK, SMALL_STACK, CALLBACK(function, &fiber.context));
    fiber_resume(&fiber);
}

static struct range common_stack_in_use(void)
{
    int64_t here = (int64_t)__builtin_frame_address(0);
    if (!common_holds((void *)here))
        return (struct range){0, 0};
    struct range stack = rank_current ? stack_range(rank_current->place.rank) : (struct range){0};
    if (!range_contains(stack, (struct range){here, here + 1}))
        message_fatal("a rank that is a process cannot fork in a reduction or after a crash");
    return (struct range){stack.begin, (stack.end + PAGE - 1) / PAGE * PAGE};
}

static bool needs_copy(void)
{
    return common_is_open() && !fork_now.keeps_common;
}

/* The rank enters the simulator, so that nothing writes to its stack meanwhile. */
static void before_fork(void)
{
    if (!needs_copy())
        return;
    fork_now.was_in_program = called_by_program();
    fork_now.entered = fork_now.was_in_program && rank_enter_simulator();
    fork_now.globals = copy_of(common_globals);
    fork_now.small_blocks = copy_of(common_small_blocks());
    fork_now.stack.original = common_stack_in_use();
    if (fork_now.stack.original.begin)
        run_off_stack(make_stack_own);
}

static void in_parent(void)
{
    if (!needs_copy())
        return;
    int error = errno;
    if (fork_now.stack.original.begin)
        run_off_stack(make_stack_common);
    drop(fork_now.globals);
    drop(fork_now.small_blocks);
    if (fork_now.entered)
        rank_enter_program();
    errno = error;
}

static void in_child(void)
{
    if (!needs_copy())
        return;
    put_in_place(fork_now.globals);
    put_in_place(fork_now.small_blocks);
    common_leave(fork_now.stack.original);
    if (fork_now.stack.original.begin)
        drop(fork_now.stack);
    home_transit = NULL;
    rank_in_program = fork_now.was_in_program;
}

void forks_watch(struct range globals)
{
    common_globals = globals;
    pthread_atfork(before_fork, in_parent, in_child);
}

pid_t forks_make_sharer(void)
{
    fork_now.keeps_common = true;
    pid_t child = REAL(fork)();
    fork_now.keeps_common = false;
    return child;
}

/* It runs no handlers. */
INTERPOSE pid_t _Fork(void)
{
    before_fork();
    pid_t child = REAL(_Fork)();
    (child == 0 ? in_child : in_parent)();
    return child;
}
