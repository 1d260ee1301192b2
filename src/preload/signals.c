#include "preload/signals.h"

#include "preload/crash.h"
#include "preload/loader/interpose.h"
#include "preload/loader/objects.h"
#include "preload/waits/notices.h"
#include "preload/waits/spin.h"
#include "preload/waits/visit.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static const int from_outside[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static PER_PROCESS struct sigaction wanted[NSIG];
static PER_PROCESS siginfo_t deferred[NSIG];
static PER_PROCESS struct sigaction stopping[NSIG]; /* what home did before */
static atomic_int heeding[NSIG];                    /* how many ranks have a handler */
static pid_t home_id;

/* These stop the run, with a report, unless a rank handles them. */
static bool stops_run(int number)
{
    return number == SIGINT || number == SIGTERM;
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* A terminal signals the ranks itself. One that has been handled once stops the run. */
static void pass_on(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    static bool was_passed[NSIG];
    int error = errno;
    if (stops_run(number) && (heeding[number] == 0 || was_passed[number])) {
        stopping[number].sa_handler(number);
    } else {
        was_passed[number] = true;
        for (int rank = 0; info->si_code != SI_KERNEL && rank < ranks_count(); rank++)
            if (rank_process_id(rank_at(rank)) > 0 && !rank_at(rank)->ended)
                syscall(SYS_kill, rank_process_id(rank_at(rank)), number);
    }
    errno = error;
}

void signals_begin_at_home(void)
{
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(from_outside); i++) {
        int number = from_outside[i];
        REAL(sigaction)(number, NULL, &stopping[number]);
        if (!stops_run(number) || stopping[number].sa_handler != SIG_IGN)
            REAL(sigaction)(number, &action, NULL);
    }
}

static void run_handler(int number, siginfo_t *info, void *context)
{
    struct sigaction action = wanted[number];
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    action.sa_sigaction(number, info, context);
}

/* For one that stops the run and has no handler here. If home has not got it too, it does now. */
static void leave_to_home(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    if (!rank_of_process) {
        REAL(signal)(number, SIG_DFL);
        raise(number);
    } else if (info->si_code != SI_KERNEL && info->si_pid != home_id && heeding[number] == 0) {
        syscall(SYS_kill, home_id, number);
    }
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    if (!rank_of_process || called_by_rank()) {
        run_handler(number, info, context);
        return;
    }
    deferred[number] = *info;
    rank_of_process->debt.notices = true;
}

void signals_give_deferred(void)
{
    for (int number = 1; rank_of_process && number < NSIG; number++) {
        siginfo_t info = deferred[number];
        deferred[number].si_signo = 0;
        if (info.si_signo)
            syscall(SYS_rt_tgsigqueueinfo, syscall(SYS_getpid), gettid(), number, &info);
    }
}

/* Those of the language's run-time library only print a backtrace. */
bool signals_offer_crash(int number, siginfo_t *info, void *context)
{
    if (!called_by_rank() || !has_handler(&wanted[number]))
        return false;
    const struct object *object = object_holding((const void *)wanted[number].sa_handler);
    if (object && library_is(object->soname, LIBRARY_FORTRAN_UNITS | LIBRARY_SERVICE))
        return false;
    run_handler(number, info, context);
    return true;
}

/* Farside's own handlers of these stay. */
static bool is_kept(int number)
{
    return number == SPIN_SIGNAL || crash_is_signal(number) ||
           (stops_run(number) && !rank_of_process);
}

static int install(int number, struct sigaction action)
{
    if (has_handler(&action)) {
        action.sa_sigaction = on_signal;
        action.sa_flags = (int)((unsigned)action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    } else if (stops_run(number) && action.sa_handler == SIG_DFL) {
        action =
            (struct sigaction){.sa_sigaction = leave_to_home, .sa_flags = SA_SIGINFO | SA_RESTART};
    }
    return is_kept(number) ? 0 : REAL(sigaction)(number, &action, NULL);
}

static int set_own_action(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction before = wanted[number];
    if (action) {
        wanted[number] = *action;
        if (install(number, *action) != 0) {
            wanted[number] = before;
            return -1;
        }
        heeding[number] += has_handler(action) - has_handler(&before);
    }
    if (old)
        *old = before;
    return 0;
}

void signals_begin_in_rank(void)
{
    home_id = (pid_t)syscall(SYS_getppid);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction found;
        if (REAL(sigaction)(number, NULL, &found) == 0 && found.sa_handler == SIG_IGN)
            wanted[number] = found;
        else if (stops_run(number))
            install(number, wanted[number]);
    }
}

INTERPOSE int sigaction(int number, const struct sigaction *restrict action,
                        struct sigaction *restrict old)
{
    if (!called_by_rank() || number < 1 || number >= NSIG || visit_is_from_child())
        return REAL(sigaction)(number, action, old);
    struct sigaction own;
    if (action) {
        own = *action;
        sigdelset(&own.sa_mask, SIGSEGV);
        action = &own;
    }
    if (rank_of_process)
        return set_own_action(number, action, old);
    if (!is_kept(number))
        return REAL(sigaction)(number, action, old);
    if (old)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, unsigned flags)
{
    struct sigaction old, action = {.sa_handler = handler, .sa_flags = (int)flags};
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

INTERPOSE sighandler_t signal(int number, sighandler_t handler)
{
    return called_by_rank() ? set_handler(number, handler, SA_RESTART)
                            : REAL(signal)(number, handler);
}

/* Its name in a program of strictly standard C. */
INTERPOSE sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

/* The kernel kills a thread that has SIGSEGV blocked when it first uses a page of a mapped file,
 * and no loop can be seen to wait without SIGTRAP. */
static const sigset_t *for_rank(int how, const sigset_t *signals, sigset_t *copy)
{
    if (signals && called_by_program())
        notices_note_mask();
    if (!signals || how == SIG_UNBLOCK || !called_by_rank())
        return signals;
    *copy = *signals;
    sigdelset(copy, SIGSEGV);
    sigdelset(copy, SIGTRAP);
    return copy;
}

INTERPOSE int sigprocmask(int how, const sigset_t *restrict signals, sigset_t *restrict old)
{
    return REAL(sigprocmask)(how, for_rank(how, signals, &(sigset_t){0}), old);
}

INTERPOSE int pthread_sigmask(int how, const sigset_t *restrict signals, sigset_t *restrict old)
{
    return REAL(pthread_sigmask)(how, for_rank(how, signals, &(sigset_t){0}), old);
}

INTERPOSE int sigaltstack(const stack_t *restrict stack, stack_t *restrict old)
{
    return REAL(sigaltstack)(called_by_program() ? NULL : stack, old);
}
