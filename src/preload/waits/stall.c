#include "preload/waits/stall.h"

#include "base/home.h"
#include "base/message.h"
#include "preload/waits/context.h"
#include "preload/waits/notices.h"
#include "preload/waits/shared_locks.h"
#include "preload/waits/spin.h"
#include "preload/waits/threads.h"
#include "preload/waits/vigil.h"
#include "preload/waits/visit.h"
#include "rank/children/children.h"

#include <linux/futex.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TICK_NS = 10000000,
    QUICK_TICK_NS = 100000,  /* for a rank that is known to wait */
    LOOKS_FOR_THREADS = 100, /* a thread that sleeps may well be what it waits for */
};

static PER_PROCESS timer_t timer;
static PER_PROCESS bool is_ticking;

static void tick_after(long nanoseconds)
{
    is_ticking = nanoseconds > 0;
    REAL(timer_settime)(timer, 0, &(struct itimerspec){{0, TICK_NS}, {0, nanoseconds}}, NULL);
}

void stall_watch(void)
{
    static PER_PROCESS bool has_timer;
    if (!has_timer)
        spin_make_timer(CLOCK_MONOTONIC, &timer);
    has_timer = true;
    if (!is_ticking)
        tick_after(TICK_NS);
}

static bool is_needed(void)
{
    return children_exist() || notices_are_expected_by_any() || shared_locks_exist ||
           notices_await_timer(rank_current) || (rank_current && notices_are_fresh(rank_current));
}

void stall_resume(void)
{
    if (!is_ticking && is_needed())
        stall_watch();
}

/* The standard streams are shared, and lead out of the run. */
static bool is_on_standard_stream(struct blocked_call call)
{
    return (call.number == SYS_read || call.number == SYS_write) && call.first <= STDERR_FILENO;
}

static bool has_lasted(struct blocked_call call)
{
    static PER_PROCESS struct blocked_call last;
    static PER_PROCESS const struct rank *last_rank;
    static PER_PROCESS int looks;
    bool is_same =
        rank_current == last_rank && call.number == last.number && call.first == last.first;
    looks = is_same ? looks + 1 : 0;
    last = call;
    last_rank = rank_current;
    return !threads_exist() || notices_are_expected(rank_current) || looks >= LOOKS_FOR_THREADS;
}

/* Other ranks run before the handler returns, and they must be watched too. */
static void let_time_pass(void)
{
    struct visit visit = visit_begin(NULL);
    spin_mask_signal(SIG_UNBLOCK);
    vigil_await_news();
    spin_mask_signal(SIG_BLOCK);
    visit_end(&visit);
    tick_after(QUICK_TICK_NS);
}

static bool waits_for_other_rank(const ucontext_t *context)
{
    struct blocked_call call;
    return shared_locks_exist && called_by_program() && context_was_blocked(context, &call) &&
           call.number == SYS_futex && !(call.second & FUTEX_PRIVATE_FLAG) &&
           !children_of(rank_current) && !threads_are_running();
}

static void let_holder_run(const ucontext_t *context)
{
    spin_yield_blocked(context_registers(context).instruction);
    tick_after(QUICK_TICK_NS);
}

bool stall_take_signal(const siginfo_t *info, const ucontext_t *context)
{
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &timer)
        return false;
    struct blocked_call call;
    if (!is_needed() || rank_current != rank_of_thread())
        tick_after(0);
    else if (waits_for_other_rank(context))
        let_holder_run(context);
    else if (called_by_program() && context_was_blocked(context, &call) &&
             !is_on_standard_stream(call) && !threads_are_running() && has_lasted(call))
        let_time_pass();
    return true;
}

bool stall_pause(sim_time duration)
{
    sigset_t blocked;
    REAL(sigprocmask)(SIG_BLOCK, NULL, &blocked);
    sigaddset(&blocked, SPIN_SIGNAL);
    sigaddset(&blocked, SIGCHLD);
    struct timespec pause = {duration / TIME_SECOND, duration % TIME_SECOND / TIME_NANOSECOND};
    return REAL(ppoll)(NULL, 0, &pause, &blocked) == 0;
}
