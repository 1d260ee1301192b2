/* Clocks and sleeps, in simulated time. */
#include "preload/loader/interpose.h"
#include "preload/waits/vigil.h"
#include "rank/date.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000, MICROSECONDS = 1000000 };

/* The seconds that a clock shows at the start of the run. */
static time_t origin_of(clockid_t clock)
{
    bool shows_date =
        clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
    return shows_date ? ranks_date() : 0;
}

/* Processor clocks run with the others, as those of MPI processes do, which wait by spinning. */
static struct timespec read_clock(clockid_t clock)
{
    IN_SIMULATOR;
    sim_time now = rank_read_clock();
    return (struct timespec){origin_of(clock) + now / TIME_SECOND,
                             now % TIME_SECOND / TIME_NANOSECOND};
}

static struct timeval read_microseconds(clockid_t clock)
{
    struct timespec now = read_clock(clock);
    return (struct timeval){now.tv_sec, now.tv_nsec / 1000};
}

static clock_t read_ticks(long per_second)
{
    struct timespec now = read_clock(CLOCK_MONOTONIC);
    return now.tv_sec * per_second + now.tv_nsec / (NANOSECONDS / per_second);
}

INTERPOSE int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (!called_by_program() || clock < 0 || clock > CLOCK_TAI)
        return REAL(clock_gettime)(clock, now);
    *now = read_clock(clock);
    return 0;
}

INTERPOSE int timespec_get(struct timespec *now, int base)
{
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}

INTERPOSE int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    if (!called_by_program())
        return REAL(gettimeofday)(now, zone);
    struct timeval *volatile wanted = now; /* it may be NULL, whatever the header says */
    if (wanted)
        *now = read_microseconds(CLOCK_REALTIME);
    return zone ? REAL(gettimeofday)(&(struct timeval){0}, zone) : 0;
}

INTERPOSE time_t time(time_t *copy)
{
    if (!called_by_program())
        return REAL(time)(copy);
    time_t now = read_clock(CLOCK_REALTIME).tv_sec;
    if (copy)
        *copy = now;
    return now;
}

INTERPOSE clock_t clock(void)
{
    return called_by_program() ? read_ticks(CLOCKS_PER_SEC) : REAL(clock)();
}

INTERPOSE clock_t times(struct tms *used)
{
    if (!called_by_program())
        return REAL(times)(used);
    clock_t now = read_ticks(sysconf(_SC_CLK_TCK));
    if (used)
        *used = (struct tms){.tms_utime = now};
    return now;
}

INTERPOSE int getrusage(__rusage_who_t who, struct rusage *used)
{
    int result = REAL(getrusage)(who, used);
    if (result == 0 && who != RUSAGE_CHILDREN && called_by_program()) {
        used->ru_utime = read_microseconds(CLOCK_MONOTONIC);
        used->ru_stime = (struct timeval){0};
    }
    return result;
}

static sim_time duration_of(time_t seconds, long nanoseconds)
{
    return CLAMP(seconds, -1, TIME_LIMIT / TIME_SECOND) * TIME_SECOND +
           nanoseconds * TIME_NANOSECOND;
}

/* Returns false if a signal's handler has cut it short. `left` may be NULL. */
static bool sleep_for(time_t seconds, long nanoseconds, struct timespec *left)
{
    sim_time duration = duration_of(seconds, nanoseconds);
    if (duration > 0 && vigil_may_be_interrupted()) {
        struct vigil sleep = {
            .deadline = vigil_deadline(&(struct timespec){
                duration / TIME_SECOND, duration % TIME_SECOND / TIME_NANOSECOND})};
        bool is_whole = vigil_keep(sleep) != VIGIL_INTERRUPTED;
        if (left && !is_whole)
            *left = vigil_time_left(sleep.deadline);
        return is_whole;
    }
    IN_SIMULATOR;
    rank_settle();
    rank_sleep(duration);
    return true;
}

INTERPOSE int clock_nanosleep(clockid_t clock, int flags, const struct timespec *wanted,
                              struct timespec *left)
{
    if (!called_by_program())
        return REAL(clock_nanosleep)(clock, flags, wanted, left);
    if (wanted->tv_sec < 0 || wanted->tv_nsec < 0 || wanted->tv_nsec >= NANOSECONDS)
        return EINVAL;
    struct timespec from = flags & TIMER_ABSTIME ? read_clock(clock) : (struct timespec){0};
    bool is_whole = wanted->tv_sec < from.tv_sec ||
                    sleep_for(wanted->tv_sec - from.tv_sec, wanted->tv_nsec - from.tv_nsec,
                              flags & TIMER_ABSTIME ? NULL : left);
    return is_whole ? 0 : EINTR;
}

INTERPOSE int nanosleep(const struct timespec *wanted, struct timespec *left)
{
    int failure = clock_nanosleep(CLOCK_MONOTONIC, 0, wanted, left);
    if (failure)
        errno = failure;
    return failure ? -1 : 0;
}

INTERPOSE int usleep(useconds_t microseconds)
{
    struct timespec wanted = {microseconds / MICROSECONDS, microseconds % MICROSECONDS * 1000L};
    return nanosleep(&wanted, NULL);
}

INTERPOSE unsigned sleep(unsigned seconds)
{
    if (!called_by_program())
        return REAL(sleep)(seconds);
    struct timespec left = {0};
    sleep_for(seconds, 0, &left);
    return (unsigned)MIN(left.tv_sec, seconds);
}
