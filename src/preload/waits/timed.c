/* Timed waits on a semaphore or a condition, while a notice is on its way that may end them. Their
 * deadlines are on the simulated clock, which the kernel does not know. */
#include "preload/waits/notices.h"
#include "preload/waits/vigil.h"
#include "preload/waits/visit.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

static bool expects_notice(void)
{
    return vigil_is_needed() && notices_are_expected(rank_current);
}

struct tally {
    const struct rank *rank;
    uint64_t given;
};

static bool has_grown(void *arg)
{
    const struct tally *tally = arg;
    return notices_given(tally->rank) != tally->given || !notices_are_expected(tally->rank);
}

/* Returns false if the time has come first. */
static bool await_notice(clockid_t clock, const struct timespec *until, const void *caller)
{
    struct tally tally = {rank_current, notices_given(rank_current)};
    struct timespec now;
    clock_gettime(clock, &now);
    long borrowed = until->tv_nsec < now.tv_nsec;
    struct timespec timeout = {until->tv_sec - now.tv_sec - borrowed,
                               until->tv_nsec - now.tv_nsec + borrowed * 1000000000};
    return vigil_keep((struct vigil){has_grown, &tally, vigil_deadline(&timeout),
                                     .caller = caller}) != VIGIL_TIMED_OUT;
}

INTERPOSE int sem_clockwait(sem_t *restrict semaphore, clockid_t clock,
                            const struct timespec *restrict until)
{
    while (expects_notice()) {
        if (sem_trywait(semaphore) == 0)
            return 0;
        if (!await_notice(clock, until, CALLER))
            return errno = ETIMEDOUT, -1;
    }
    return REAL(sem_clockwait)(semaphore, clock, until);
}

INTERPOSE int sem_timedwait(sem_t *restrict semaphore, const struct timespec *restrict until)
{
    return sem_clockwait(semaphore, CLOCK_REALTIME, until);
}

/* A wait on a condition may end for no reason. */
static int wait_unlocked(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *until,
                         const void *caller)
{
    pthread_mutex_unlock(mutex);
    bool in_time = await_notice(clock, until, caller);
    pthread_mutex_lock(mutex);
    return in_time ? 0 : ETIMEDOUT;
}

INTERPOSE int pthread_cond_clockwait(pthread_cond_t *restrict condition,
                                     pthread_mutex_t *restrict mutex, clockid_t clock,
                                     const struct timespec *restrict until)
{
    return expects_notice() ? wait_unlocked(mutex, clock, until, CALLER)
                            : REAL(pthread_cond_clockwait)(condition, mutex, clock, until);
}

/* A condition does not tell its clock, but no run lasts until the date of another. */
INTERPOSE int pthread_cond_timedwait(pthread_cond_t *restrict condition,
                                     pthread_mutex_t *restrict mutex,
                                     const struct timespec *restrict until)
{
    static PER_PROCESS __typeof__(pthread_cond_timedwait) *real;
    if (!real)
        real = dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.3.2");
    if (!expects_notice())
        return real(condition, mutex, until);
    bool is_date = until->tv_sec > TIME_LIMIT / TIME_SECOND;
    return wait_unlocked(mutex, is_date ? CLOCK_REALTIME : CLOCK_MONOTONIC, until, CALLER);
}
