#include "overlay/supervisor/timers.h"

#include "overlay/supervisor/family.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* TFD_IOC_SET_TICKS, whose header clashes with libc's. */
#define SET_TICKS _IOW('T', 0, uint64_t)

enum timer_kind { TIMER_ALARM, TIMER_POSIX, TIMER_DESCRIPTOR };

struct timer {
    enum timer_kind kind;
    int id; /* or the descriptor */
    clockid_t clock;
    struct sigevent event;
    sim_time deadline, interval; /* TIME_NEVER and 0 if there is none */
};

static GSList **timers_of(const struct tracee_process *process)
{
    return &process->relative->timers;
}

static struct timer *find(const struct tracee_process *process, enum timer_kind kind, int id)
{
    for (const GSList *link = *timers_of(process); link; link = link->next) {
        struct timer *timer = link->data;
        if (timer->kind == kind && timer->id == id)
            return timer;
    }
    return NULL;
}

static void forget(const struct tracee_process *process, struct timer *timer)
{
    *timers_of(process) = g_slist_remove(*timers_of(process), timer);
    g_free(timer);
}

static struct timer *get(const struct tracee_process *process, enum timer_kind kind, int id)
{
    struct timer *timer = find(process, kind, id);
    if (timer)
        return timer;
    timer = g_new(struct timer, 1);
    *timer = (struct timer){kind, id, .deadline = TIME_NEVER};
    *timers_of(process) = g_slist_append(*timers_of(process), timer);
    return timer;
}

static sim_time time_left(const struct tracee_process *process, const struct timer *timer)
{
    return timer->deadline == TIME_NEVER ? 0 : MAX(timer->deadline - clocks_now(process), 1);
}

/* Returns false if the kernel would refuse the setting. */
static bool set(const struct tracee_process *process, struct timer *timer, struct itimerspec given,
                bool is_absolute)
{
    sim_time interval = clocks_duration(given.it_interval);
    sim_time deadline = is_absolute ? clocks_when(process, timer->clock, given.it_value)
                                    : clocks_after(process, given.it_value);
    if (interval < 0 || deadline < 0)
        return false;
    timer->deadline = clocks_duration(given.it_value) == 0 ? TIME_NEVER : deadline;
    timer->interval = interval == TIME_NEVER ? 0 : interval;
    return true;
}

long timers_alarm(struct trap *trap)
{
    const struct tracee_process *process = trap->tracee->process;
    struct timer *timer = get(process, TIMER_ALARM, 0);
    sim_time left = time_left(process, timer);
    set(process, timer, (struct itimerspec){.it_value.tv_sec = (uint32_t)trap_argument(trap, 0)},
        false);
    return left == 0 ? 0 : MAX((left + TIME_SECOND / 2) / TIME_SECOND, 1);
}

static long tell_interval(struct trap *trap, const struct timer *timer, uint64_t address)
{
    struct itimerval setting = {clocks_timeval(timer->interval),
                                clocks_timeval(time_left(trap->tracee->process, timer))};
    return trap_copy_out(trap, address, &setting, sizeof setting);
}

long timers_set_interval(struct trap *trap)
{
    const struct tracee_process *process = trap->tracee->process;
    struct timer *timer = get(process, TIMER_ALARM, 0), before = *timer;
    uint64_t address = trap_argument(trap, 1), old = trap_argument(trap, 2);
    struct itimerval given = {0};
    if (address && !tracee_read(trap->tracee, address, &given, sizeof given))
        return -EFAULT;
    struct itimerspec fine = {clocks_of_timeval(given.it_interval),
                              clocks_of_timeval(given.it_value)};
    if (!set(process, timer, fine, false))
        return -EINVAL;
    return old ? tell_interval(trap, &before, old) : 0;
}

long timers_get_interval(struct trap *trap)
{
    return tell_interval(trap, get(trap->tracee->process, TIMER_ALARM, 0), trap_argument(trap, 1));
}

/* An earlier descriptor of that number may have been closed while it was set. */
static long note_creation(struct tracee *tracee, long result, G_GNUC_UNUSED void *unused)
{
    const struct user_regs_struct *given = &tracee->given;
    bool is_descriptor = given->orig_rax == SYS_timerfd_create;
    int id = (int)result;
    if (result < 0 || !clocks_govern(tracee->process) ||
        (!is_descriptor && !tracee_read(tracee, given->rdx, &id, sizeof id)))
        return result;
    struct timer *timer = get(tracee->process, is_descriptor ? TIMER_DESCRIPTOR : TIMER_POSIX, id);
    *timer = (struct timer){timer->kind,
                            id,
                            (clockid_t)given->rdi,
                            {.sigev_value.sival_int = id, .sigev_signo = SIGALRM},
                            .deadline = TIME_NEVER};
    if (!is_descriptor && given->rsi)
        tracee_read(tracee, given->rsi, &timer->event, sizeof timer->event);
    return result;
}

long timers_create(struct trap *trap)
{
    if (clocks_is_simulated((clockid_t)trap_argument(trap, 0)))
        trap_follow_up(trap, (struct tracee_sequel){.finish = note_creation});
    return TRAP_TO_KERNEL;
}

long timers_delete(struct trap *trap)
{
    const struct tracee_process *process = trap->tracee->process;
    forget(process, find(process, TIMER_POSIX, (int)trap_argument(trap, 0)));
    return TRAP_TO_KERNEL;
}

static int64_t figure_of_descriptor(const struct tracee_process *process, int fd, const char *label)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fdinfo/%d", process->id, fd), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, label)
               ? (int64_t)tracee_figure_in(text, label, 10)
               : -1;
}

/* NULL if it is for the kernel. A descriptor may have come from the parent, or from dup. */
static struct timer *timer_of_call(const struct trap *trap)
{
    const struct tracee_process *process = trap->tracee->process;
    int id = (int)trap_argument(trap, 0), number = trap->row->number;
    if (number == SYS_timer_settime || number == SYS_timer_gettime)
        return find(process, TIMER_POSIX, id);
    clockid_t clock = (clockid_t)figure_of_descriptor(process, id, "\nclockid:");
    struct timer *timer = clock >= 0 ? get(process, TIMER_DESCRIPTOR, id) : NULL;
    if (timer)
        timer->clock = clock;
    return timer;
}

static long tell(struct trap *trap, const struct timer *timer, uint64_t address)
{
    struct itimerspec setting = {clocks_timespec(timer->interval),
                                 clocks_timespec(time_left(trap->tracee->process, timer))};
    return trap_copy_out(trap, address, &setting, sizeof setting);
}

/* The kernel is told to stop its own, which clears a descriptor's count. */
long timers_set(struct trap *trap)
{
    struct timer *timer = timer_of_call(trap);
    struct itimerspec given;
    if (!timer || !tracee_read(trap->tracee, trap_argument(trap, 2), &given, sizeof given))
        return TRAP_TO_KERNEL;
    struct timer before = *timer;
    if (!set(trap->tracee->process, timer, given, trap_argument(trap, 1) & TIMER_ABSTIME))
        return -EINVAL;
    if (trap_argument(trap, 3))
        tell(trap, &before, trap_argument(trap, 3));
    trap_set_argument(trap, 2, trap_push(trap, &(struct itimerspec){0}, sizeof given));
    trap_set_argument(trap, 3, 0);
    return TRAP_TO_KERNEL;
}

long timers_get(struct trap *trap)
{
    const struct timer *timer = timer_of_call(trap);
    return timer ? tell(trap, timer, trap_argument(trap, 1)) : TRAP_TO_KERNEL;
}

sim_time timers_first(const struct tracee_process *process)
{
    sim_time first = TIME_NEVER;
    for (const GSList *link = *timers_of(process); link; link = link->next)
        first = MIN(first, ((const struct timer *)link->data)->deadline);
    return first;
}

/* Returns false if it has been closed. */
static bool add_ticks(const struct tracee_process *process, int fd, int64_t count)
{
    int64_t unread = figure_of_descriptor(process, fd, "\nticks:");
    int handle = (int)syscall(SYS_pidfd_open, process->id, 0);
    int copy = (int)syscall(SYS_pidfd_getfd, handle, fd, 0);
    bool is_open = unread >= 0 && ioctl(copy, SET_TICKS, &(int64_t){unread + count}) == 0;
    close(copy);
    close(handle);
    return is_open;
}

static void send_signal(const struct tracee_process *process, const struct timer *timer,
                        int64_t count)
{
    const struct sigevent *event = &timer->event;
    siginfo_t info = {.si_signo = event->sigev_signo, .si_code = SI_TIMER};
    info.si_timerid = timer->id;
    info.si_overrun = (int)MIN(count - 1, INT_MAX);
    info.si_value = event->sigev_value;
    if (event->sigev_notify == SIGEV_THREAD_ID)
        syscall(SYS_rt_tgsigqueueinfo, process->id, event->_sigev_un._tid, info.si_signo, &info);
    else if (event->sigev_notify != SIGEV_NONE)
        syscall(SYS_rt_sigqueueinfo, process->id, info.si_signo, &info);
}

void timers_expire(const struct tracee_process *process, sim_time now)
{
    for (const GSList *link = *timers_of(process); link; link = link->next) {
        struct timer *timer = link->data;
        if (timer->deadline > now)
            continue;
        int64_t count = timer->interval ? (now - timer->deadline) / timer->interval + 1 : 1;
        timer->deadline = timer->interval ? timer->deadline + count * timer->interval : TIME_NEVER;
        if (timer->kind == TIMER_ALARM)
            kill(process->id, SIGALRM);
        else if (timer->kind == TIMER_POSIX)
            send_signal(process, timer, count);
        else if (!add_ticks(process, timer->id, count))
            timer->deadline = TIME_NEVER;
    }
}

void timers_note_exec(const struct tracee_process *process)
{
    for (const GSList *link = *timers_of(process), *next; link; link = next) {
        next = link->next;
        if (((struct timer *)link->data)->kind == TIMER_POSIX)
            forget(process, link->data);
    }
}
