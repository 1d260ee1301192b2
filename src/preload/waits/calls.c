/* The calls that wait for descriptors or signals. Each waits in simulated time until the kernel has
 * an answer, and then gets that. */
#include "preload/waits/notices.h"
#include "preload/waits/vigil.h"
#include "preload/waits/visit.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <unistd.h>

/* A copy, as the program's own may be among its globals. */
struct awaited {
    struct pollfd *descriptors;
    nfds_t count;
    sigset_t signals; /* which end the wait if they are pending */
};

static bool has_come(void *arg)
{
    const struct awaited *awaited = arg;
    sigset_t pending;
    sigpending(&pending);
    sigandset(&pending, &pending, &awaited->signals);
    return !sigisemptyset(&pending) || REAL(poll)(awaited->descriptors, awaited->count, 0) != 0;
}

static sigset_t let_in_by(const sigset_t *mask)
{
    sigset_t signals = {0};
    for (int number = 1; mask && number < NSIG; number++)
        if (!sigismember(mask, number) && number != SIGURG && notices_is_heeded(number))
            sigaddset(&signals, number);
    return signals;
}

/* How long the kernel may still wait. */
struct rest {
    struct timespec time;
    const struct timespec *timeout; /* that, or NULL */
};

/* Frees the descriptors. Returns false, with errno set, if a handler has interrupted it. */
static bool await(struct awaited awaited, const struct timespec *timeout, struct rest *rest,
                  const void *caller)
{
    G_GNUC_UNUSED g_autofree struct pollfd *descriptors = awaited.descriptors;
    struct vigil vigil = {has_come, &awaited, vigil_deadline(timeout), caller,
                          .is_for_signal = awaited.count == 0};
    enum vigil_end end = VIGIL_OVER;
    if (awaited.count == 0 && sigisemptyset(&awaited.signals) && timeout)
        vigil.is_over = NULL;
    if (timeout && timeout->tv_sec == 0 && timeout->tv_nsec == 0)
        vigil_glance(vigil);
    else
        end = vigil_keep(vigil);
    rest->time = vigil_time_left(vigil.deadline);
    rest->timeout = vigil.deadline == TIME_NEVER ? NULL : &rest->time;
    if (end == VIGIL_INTERRUPTED)
        errno = EINTR;
    return end != VIGIL_INTERRUPTED;
}

static const struct timespec *from_milliseconds(int milliseconds, struct timespec *time)
{
    *time = (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L};
    return milliseconds < 0 ? NULL : time;
}

static bool is_valid(const struct timespec *timeout)
{
    return !timeout ||
           (timeout->tv_sec >= 0 && timeout->tv_nsec >= 0 && timeout->tv_nsec < 1000000000);
}

/* A timeout passes in simulated time. */
static bool waits_in_time(const struct timespec *timeout)
{
    bool may_time_out = timeout && (timeout->tv_sec > 0 || timeout->tv_nsec > 0);
    return is_valid(timeout) && (vigil_is_needed() || (may_time_out && visit_is_for_rank()));
}

static int poll_in_time(struct pollfd *descriptors, nfds_t count, const struct timespec *timeout,
                        const sigset_t *mask, const void *caller)
{
    struct awaited awaited = {g_memdup2(descriptors, count * sizeof *descriptors), count,
                              let_in_by(mask)};
    struct rest rest;
    return await(awaited, timeout, &rest, caller)
               ? REAL(ppoll)(descriptors, count, rest.timeout, mask)
               : -1;
}

INTERPOSE int ppoll(struct pollfd *descriptors, nfds_t count, const struct timespec *timeout,
                    const sigset_t *mask)
{
    return waits_in_time(timeout) ? poll_in_time(descriptors, count, timeout, mask, CALLER)
                                  : REAL(ppoll)(descriptors, count, timeout, mask);
}

INTERPOSE int poll(struct pollfd *descriptors, nfds_t count, int milliseconds)
{
    if (!waits_in_time(from_milliseconds(milliseconds, &(struct timespec){0})))
        return REAL(poll)(descriptors, count, milliseconds);
    return poll_in_time(descriptors, count, from_milliseconds(milliseconds, &(struct timespec){0}),
                        NULL, CALLER);
}

/* What _FORTIFY_SOURCE makes of poll */
_Noreturn void __chk_fail(void);

INTERPOSE int __poll_chk(struct pollfd *descriptors, nfds_t count, int milliseconds, size_t room)
{
    if (room / sizeof *descriptors < count)
        __chk_fail();
    return poll(descriptors, count, milliseconds);
}

INTERPOSE int epoll_pwait(int fd, struct epoll_event *events, int most, int milliseconds,
                          const sigset_t *mask)
{
    if (!waits_in_time(from_milliseconds(milliseconds, &(struct timespec){0})))
        return REAL(epoll_pwait)(fd, events, most, milliseconds, mask);
    int ready = poll_in_time(&(struct pollfd){fd, POLLIN, 0}, 1,
                             from_milliseconds(milliseconds, &(struct timespec){0}), mask, CALLER);
    return ready <= 0 ? ready : REAL(epoll_pwait)(fd, events, most, 0, mask);
}

INTERPOSE int epoll_wait(int fd, struct epoll_event *events, int most, int milliseconds)
{
    return epoll_pwait(fd, events, most, milliseconds, NULL);
}

static struct awaited awaited_by_select(int count, fd_set *const sets[3], const sigset_t *mask)
{
    static const short events[] = {POLLIN, POLLOUT, POLLPRI};
    struct awaited awaited = {g_new0(struct pollfd, (size_t)count), 0, let_in_by(mask)};
    for (int fd = 0; fd < count; fd++) {
        struct pollfd next = {fd, 0, 0};
        for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
            if (sets[i] && FD_ISSET((size_t)fd, sets[i]))
                next.events = (short)(next.events | events[i]);
        if (next.events)
            awaited.descriptors[awaited.count++] = next;
    }
    return awaited;
}

INTERPOSE int pselect(int count, fd_set *restrict readers, fd_set *restrict writers,
                      fd_set *restrict errors, const struct timespec *restrict timeout,
                      const sigset_t *restrict mask)
{
    struct rest rest = {.timeout = timeout};
    if (count >= 0 && waits_in_time(timeout) &&
        !await(awaited_by_select(count, (fd_set *[]){readers, writers, errors}, mask), timeout,
               &rest, CALLER))
        return -1;
    return REAL(pselect)(count, readers, writers, errors, rest.timeout, mask);
}

/* With no descriptors, it is an old way to sleep. */
INTERPOSE int select(int count, fd_set *readers, fd_set *writers, fd_set *errors,
                     struct timeval *wait)
{
    enum { MICROSECONDS = 1000000 };
    bool sleeps = called_by_program() && count == 0 && wait;
    bool may_time_out = wait && timerisset(wait) && visit_is_for_rank();
    if ((!sleeps && !may_time_out && !vigil_is_needed()) ||
        (wait && (wait->tv_sec < 0 || wait->tv_usec < 0)))
        return REAL(select)(count, readers, writers, errors, wait);
    struct timespec timeout = {0};
    if (wait)
        timeout = (struct timespec){wait->tv_sec + wait->tv_usec / MICROSECONDS,
                                    wait->tv_usec % MICROSECONDS * 1000};
    sim_time deadline = vigil_deadline(&timeout);
    int result = sleeps ? nanosleep(&timeout, NULL)
                        : pselect(count, readers, writers, errors, wait ? &timeout : NULL, NULL);
    timeout = vigil_time_left(deadline);
    if (wait && deadline != TIME_NEVER)
        *wait = (struct timeval){timeout.tv_sec, timeout.tv_nsec / 1000};
    return result;
}

INTERPOSE int sigsuspend(const sigset_t *mask)
{
    return vigil_is_needed() ? poll_in_time(NULL, 0, NULL, mask, CALLER) : REAL(sigsuspend)(mask);
}

INTERPOSE int pause(void)
{
    return vigil_is_needed() ? poll_in_time(NULL, 0, NULL, NULL, CALLER) : REAL(pause)();
}

INTERPOSE int sigtimedwait(const sigset_t *restrict signals, siginfo_t *restrict info,
                           const struct timespec *restrict timeout)
{
    struct rest rest = {.timeout = timeout};
    if (waits_in_time(timeout) &&
        !await((struct awaited){.signals = *signals}, timeout, &rest, CALLER))
        return -1;
    return REAL(sigtimedwait)(signals, info, rest.timeout);
}

INTERPOSE int sigwaitinfo(const sigset_t *restrict signals, siginfo_t *restrict info)
{
    return sigtimedwait(signals, info, NULL);
}

INTERPOSE int sigwait(const sigset_t *restrict signals, int *restrict number)
{
    int found = (int)TEMP_FAILURE_RETRY(sigtimedwait(signals, NULL, NULL));
    if (found < 0)
        return errno;
    *number = found;
    return 0;
}
