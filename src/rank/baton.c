#include "rank/baton.h"

#include "base/common.h"
#include "base/home.h"
#include "base/message.h"
#include "rank/cores.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ENGINE_STACK = 64 << 20, SMALL_STACK = 16 << 10 };

/* Bits of what a process sleeps on. */
enum { HAS_BATON = 1, IS_NUDGED = 2, IS_ASLEEP = 4 };

static struct bell {
    _Alignas(CACHE_LINE) atomic_uint bits;
} * bells; /* home's is at -1 */

static void *travelling; /* the fiber's context, between two processes */
static bool is_spent;
static volatile int holder = PROCESS_HOME;

PER_PROCESS int baton_here = PROCESS_HOME;
static PER_PROCESS struct fiber carried;
static PER_PROCESS struct callback after_leaving;
static PER_PROCESS void *rejoined; /* the context of its rank */

void baton_init(int ranks)
{
    bells = (struct bell *)pool_table((size_t)ranks + 1, sizeof *bells) + 1;
}

static void ring(int process, unsigned bit)
{
    if (atomic_fetch_or(&bells[process].bits, bit) & IS_ASLEEP)
        syscall(SYS_futex, &bells[process].bits, (long)FUTEX_WAKE, 1L);
}

void baton_nudge_home(void)
{
    ring(PROCESS_HOME, IS_NUDGED);
}

bool baton_await(int64_t nanoseconds)
{
    enum { NANOSECONDS = 1000000000 };
    atomic_uint *bits = &bells[baton_here].bits;
    struct timespec timeout = {nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS};
    if (atomic_fetch_or(bits, IS_ASLEEP) == 0)
        syscall(SYS_futex, bits, (long)FUTEX_WAIT, (long)IS_ASLEEP,
                nanoseconds > 0 ? &timeout : NULL);
    return atomic_exchange(bits, 0) & HAS_BATON;
}

static void carry(void)
{
    after_leaving = NO_CALLBACK;
    fiber_resume(&carried);
    rank_current = NULL;
    callback_run(after_leaving);
}

void baton_carry(void)
{
    carried.context = travelling;
    carry();
}

static void run_to_end(void *body)
{
    callback_run(*(struct callback *)body);
    baton_move(PROCESS_HOME);
    is_spent = true;
    after_leaving = NO_CALLBACK;
}

void baton_start(struct callback body)
{
    static struct callback kept;
    static char *stack;
    stack = stack ? stack : g_malloc(ENGINE_STACK);
    kept = body;
    is_spent = false;
    fiber_init(&carried, stack + ENGINE_STACK, ENGINE_STACK, CALLBACK(run_to_end, &kept));
    carry();
}

bool baton_is_spent(void)
{
    return is_spent;
}

int baton_holder(void)
{
    return holder;
}

static void hand_over(void *process)
{
    travelling = carried.context;
    holder = GPOINTER_TO_INT(process);
    cores_bring_here(holder);
    ring(GPOINTER_TO_INT(process), HAS_BATON);
}

bool baton_can_move(void)
{
    return rank_is_main_thread() && common_holds(__builtin_frame_address(0));
}

MOVES static int get_errno(void)
{
    __asm__ volatile("" ::: "memory");
    return errno;
}

MOVES static void set_errno(int error)
{
    errno = error;
}

int baton_move(int process)
{
    int left = baton_here;
    if (process == left || process == PROCESS_SAME)
        return PROCESS_SAME;
    if (!baton_can_move())
        message_fatal("%s: this call needs another process, and must be made on the rank's main "
                      "thread and stack\n  or else try --set rank.isolation=fiber",
                      rank_describe(rank_current));
    int error = get_errno();
    struct rank *running = rank_current;
    after_leaving = CALLBACK(hand_over, GINT_TO_POINTER(process));
    fiber_yield(&carried);
    rank_current = running;
    set_errno(error);
    return left;
}

static void yield_for(void *rank)
{
    fiber_yield(&((struct rank *)rank)->fiber);
}

void baton_take_from(struct rank *rank)
{
    static PER_PROCESS _Alignas(CACHE_LINE) char stack[SMALL_STACK];
    fiber_init(&carried, stack + SMALL_STACK, SMALL_STACK, CALLBACK(yield_for, rank));
    holder = PROCESS_HOME;
    carry();
}

static void note_rejoined(void *then)
{
    rejoined = carried.context;
    callback_run(*(struct callback *)then);
}

/* The rank leaves by the way that the baton would, and comes back by its own fiber. */
void baton_rejoin(struct rank *rank, struct callback then)
{
    struct fiber way_out = carried;
    after_leaving = CALLBACK(note_rejoined, &then);
    fiber_yield(&way_out);
    rank->fiber.context = way_out.context;
}

void baton_restore(struct rank *rank)
{
    baton_move(rank->place.rank);
    rank->fiber.context = rejoined;
}
