#include "overlay/supervisor/timeouts.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <time.h>

/* The kernel's own results for a call that a signal has interrupted. */
enum { RESTART_IF_ASKED = -512, RESTART_IF_UNHANDLED = -514, RESTART_BY_RECORD = -516 };

struct timed_call {
    struct trap_row row;
    int argument; /* counted from 0 */
    enum { MILLISECONDS, TIMEVAL, TIMESPEC, DATE, FUTEX, SLEEP } form;
    int result;      /* when the time is up */
    bool tells_left; /* in its argument */
};

static long begin(struct trap *trap);

#define IF_GIVEN(call, argument) \
    {call, begin, .only = {(argument) + 1, UINT32_MAX}, .has = true}, argument

static const struct timed_call calls[] = {
    {IF_GIVEN(SYS_poll, 2), .form = MILLISECONDS},
    {IF_GIVEN(SYS_ppoll, 2), TIMESPEC, .tells_left = true},
    {IF_GIVEN(SYS_select, 4), TIMEVAL, .tells_left = true},
    {IF_GIVEN(SYS_pselect6, 4), TIMESPEC, .tells_left = true},
    {IF_GIVEN(SYS_epoll_wait, 3), .form = MILLISECONDS},
    {IF_GIVEN(SYS_epoll_pwait, 3), .form = MILLISECONDS},
    {IF_GIVEN(SYS_epoll_pwait2, 3), .form = TIMESPEC},
    {IF_GIVEN(SYS_rt_sigtimedwait, 2), TIMESPEC, .result = -EAGAIN},
    {IF_GIVEN(SYS_semtimedop, 3), TIMESPEC, .result = -EAGAIN},
    {IF_GIVEN(SYS_mq_timedsend, 4), DATE, .result = -ETIMEDOUT},
    {IF_GIVEN(SYS_mq_timedreceive, 4), DATE, .result = -ETIMEDOUT},
    {IF_GIVEN(SYS_futex, 3), FUTEX, .result = -ETIMEDOUT},
    {IF_GIVEN(SYS_nanosleep, 0), .form = SLEEP},
    {IF_GIVEN(SYS_clock_nanosleep, 2), .form = SLEEP},
};

const struct trap_row *timeouts_next(const struct trap_row *row)
{
    const struct timed_call *next = row ? (const struct timed_call *)row + 1 : calls;
    return next < calls + G_N_ELEMENTS(calls) ? &next->row : NULL;
}

static bool sleeps_until(const struct user_regs_struct *given)
{
    return given->orig_rax == SYS_clock_nanosleep && given->rsi & TIMER_ABSTIME;
}

sim_time timeouts_end_of_sleep(const struct trap *trap)
{
    struct tracee *tracee = trap->tracee;
    bool has_clock = tracee->given.orig_rax == SYS_clock_nanosleep;
    clockid_t clock = has_clock ? (clockid_t)trap_argument(trap, 0) : CLOCK_MONOTONIC;
    struct timespec given;
    if (!clocks_is_simulated(clock) ||
        !tracee_read(tracee, trap_argument(trap, has_clock ? 2 : 0), &given, sizeof given))
        return -1;
    return sleeps_until(&tracee->given) ? clocks_when(tracee->process, clock, given)
                                        : clocks_after(tracee->process, given);
}

/* The kernel restarts a wait for a lock with inheritance itself, so that one stays in real time. */
static sim_time end_of_futex_wait(const struct trap *trap, struct timespec given)
{
    const struct tracee_process *process = trap->tracee->process;
    int op = (int)trap_argument(trap, 1), command = op & FUTEX_CMD_MASK;
    if (command == FUTEX_WAIT_BITSET)
        return clocks_when(process, op & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC,
                           given);
    return command == FUTEX_WAIT ? clocks_after(process, given) : -1;
}

static sim_time deadline_of(const struct trap *trap, const struct timed_call *call)
{
    const struct tracee_process *process = trap->tracee->process;
    uint64_t word = trap_argument(trap, call->argument);
    int milliseconds = (int)word;
    struct timespec given = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    if (call->form == SLEEP)
        return timeouts_end_of_sleep(trap);
    if (call->form != MILLISECONDS && !tracee_read(trap->tracee, word, &given, sizeof given))
        return -1;
    if (call->form == TIMEVAL && given.tv_nsec > 0)
        given = (struct timespec){given.tv_sec + given.tv_nsec / G_USEC_PER_SEC,
                                  given.tv_nsec % G_USEC_PER_SEC * 1000};
    return call->form == FUTEX  ? end_of_futex_wait(trap, given)
           : call->form == DATE ? clocks_when(process, CLOCK_REALTIME, given)
                                : clocks_after(process, given);
}

static void tell_time_left(struct tracee *tracee, const struct timed_call *call, bool is_cut_short)
{
    const struct user_regs_struct *given = &tracee->given;
    const uint64_t words[] = {given->rdi, given->rsi, given->rdx, given->r10, given->r8};
    sim_time left = tracee->timeout.deadline - clocks_now(tracee->process);
    uint64_t address = call->tells_left ? words[call->argument] : 0;
    if (call->form == SLEEP && is_cut_short && !sleeps_until(given))
        address = words[call->argument + 1];
    struct timespec fine = clocks_timespec(left);
    struct timeval coarse = clocks_timeval(left);
    if (address && tracee->timeout.deadline != TIME_NEVER)
        tracee_write(tracee, address, call->form == TIMEVAL ? (void *)&coarse : &fine, sizeof fine);
}

static void clear_descriptor_sets(struct tracee *tracee)
{
    const struct user_regs_struct *given = &tracee->given;
    const uint64_t sets[] = {given->rsi, given->rdx, given->r10};
    size_t size = ((uint32_t)given->rdi + 63UL) / 64 * sizeof(uint64_t);
    g_autofree void *zeros = g_malloc0(size);
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        if (sets[i])
            tracee_write(tracee, sets[i], zeros, size);
}

/* Unless a handler runs, the kernel begins an interrupted call again, and its deadline stays. */
static long finish(struct tracee *tracee, long result, void *data)
{
    const struct timed_call *call = data;
    bool restarts =
        result == RESTART_IF_ASKED || result == RESTART_IF_UNHANDLED || result == RESTART_BY_RECORD;
    bool is_up = tracee->timeout.stage == TIMEOUT_EXPIRED && (restarts || result == -EINTR);
    tracee->timeout.stage = restarts && !is_up ? TIMEOUT_RESTARTS : TIMEOUT_NONE;
    if (clocks_govern(tracee->process))
        tell_time_left(tracee, call, !is_up);
    if (is_up && (call->row.number == SYS_select || call->row.number == SYS_pselect6))
        clear_descriptor_sets(tracee);
    return is_up ? call->result : restarts ? RESTART_IF_UNHANDLED : result;
}

static long begin(struct trap *trap)
{
    const struct timed_call *call = (const struct timed_call *)trap->row;
    struct tracee *tracee = trap->tracee;
    sim_time deadline = tracee->timeout.stage == TIMEOUT_RESTARTS ? tracee->timeout.deadline
                                                                  : deadline_of(trap, call);
    tracee->timeout.stage = TIMEOUT_NONE;
    if (deadline < 0)
        return TRAP_TO_KERNEL;
    bool is_up = deadline <= clocks_now(tracee->process);
    if (is_up && call->form == SLEEP)
        return 0;
    uint64_t instead = is_up ? 0 : (uint64_t)-1;
    if (call->form != MILLISECONDS)
        instead = is_up ? trap_push(trap, &(struct timespec){0}, sizeof(struct timespec)) : 0;
    if (call->form == SLEEP)
        trap_set_call(trap, SYS_pause);
    trap_set_argument(trap, call->argument, instead);
    if (is_up)
        return TRAP_TO_KERNEL;
    tracee->timeout = (struct tracee_timeout){TIMEOUT_RUNS, deadline};
    trap_follow_up(trap, (struct tracee_sequel){finish, .data = (void *)call});
    return TRAP_TO_KERNEL;
}

sim_time timeouts_first(const struct tracee_process *process)
{
    sim_time first = TIME_NEVER;
    for (const GList *link = process->threads.head; link; link = link->next) {
        const struct tracee *tracee = link->data;
        if (tracee->timeout.stage == TIMEOUT_RUNS)
            first = MIN(first, tracee->timeout.deadline);
    }
    return first;
}

void timeouts_expire(const struct tracee_process *process, sim_time now)
{
    for (const GList *link = process->threads.head; link; link = link->next) {
        struct tracee *tracee = link->data;
        if (tracee->timeout.stage != TIMEOUT_RUNS || tracee->timeout.deadline > now)
            continue;
        tracee->timeout.stage = TIMEOUT_EXPIRED;
        ptrace(PTRACE_INTERRUPT, tracee->id, NULL, NULL);
    }
}

void timeouts_note_signal(struct tracee *tracee, int number)
{
    if (tracee->timeout.stage != TIMEOUT_RESTARTS)
        return;
    g_autofree char *path = g_strdup_printf("/proc/%d/status", tracee->id), *status = NULL;
    if (g_file_get_contents(path, &status, NULL, NULL) &&
        tracee_figure_in(status, "\nSigCgt:", 16) >> (number - 1) & 1)
        tracee->timeout.stage = TIMEOUT_NONE;
}
