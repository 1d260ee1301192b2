#include "overlay/supervisor/clocks.h"

#include "overlay/supervisor/family.h"

#include <time.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000, MICROSECONDS = 1000000, FREE_READS = 100 };

bool clocks_govern(const struct tracee_process *process)
{
    return process->relative && process->relative->brood && !process->relative->stand_in.is_one;
}

sim_time clocks_now(const struct tracee_process *process)
{
    return family_now(process->relative->family) + process->relative->lead;
}

static bool shows_date(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ||
           clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
}

bool clocks_is_simulated(clockid_t clock)
{
    return shows_date(clock) || clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW ||
           clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_BOOTTIME ||
           clock == CLOCK_BOOTTIME_ALARM;
}

static time_t origin_of(const struct tracee_process *process, clockid_t clock)
{
    return shows_date(clock) ? process->relative->family->request.date : 0;
}

sim_time clocks_duration(struct timespec given)
{
    if (given.tv_sec < 0 || given.tv_nsec < 0 || given.tv_nsec >= NANOSECONDS)
        return -1;
    return given.tv_sec > TIME_LIMIT / TIME_SECOND
               ? TIME_NEVER
               : given.tv_sec * TIME_SECOND + given.tv_nsec * TIME_NANOSECOND;
}

sim_time clocks_after(const struct tracee_process *process, struct timespec given)
{
    sim_time duration = clocks_duration(given);
    return duration < 0 || duration == TIME_NEVER ? duration : clocks_now(process) + duration;
}

sim_time clocks_when(const struct tracee_process *process, clockid_t clock, struct timespec given)
{
    if (clocks_duration(given) < 0)
        return -1;
    given.tv_sec -= origin_of(process, clock);
    return given.tv_sec < 0 ? 0 : clocks_duration(given);
}

struct timespec clocks_timespec(sim_time duration)
{
    int64_t nanoseconds = duration > 0 ? (duration - 1) / TIME_NANOSECOND + 1 : 0;
    return (struct timespec){nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS};
}

struct timeval clocks_timeval(sim_time duration)
{
    int64_t microseconds = duration > 0 ? (duration - 1) / TIME_MICROSECOND + 1 : 0;
    return (struct timeval){microseconds / MICROSECONDS, microseconds % MICROSECONDS};
}

struct timespec clocks_of_timeval(struct timeval given)
{
    return (struct timespec){given.tv_sec, CLAMP(given.tv_usec, -1, MICROSECONDS) * 1000};
}

/* A loop that only reads the clock must see it advance, also where computing is free. The Go
 * runtime takes 0 for a broken clock. */
static struct timespec read_clock(const struct tracee_process *process, clockid_t clock)
{
    struct relative *relative = process->relative;
    bool is_measured = relative->family->request.times_computing;
    if (family_includes(process) && ++relative->clock_reads > FREE_READS)
        relative->lead += is_measured ? 20 * TIME_NANOSECOND : TIME_MICROSECOND;
    sim_time now = MAX(clocks_now(process), TIME_NANOSECOND);
    if (family_includes(process) && relative->lead >= TIME_MILLISECOND)
        family_add_computing(process);
    return (struct timespec){origin_of(process, clock) + now / TIME_SECOND,
                             now % TIME_SECOND / TIME_NANOSECOND};
}

long clocks_get_time(struct trap *trap)
{
    clockid_t clock = (clockid_t)trap_argument(trap, 0);
    if (!clocks_is_simulated(clock))
        return TRAP_TO_KERNEL;
    struct timespec now = read_clock(trap->tracee->process, clock);
    return trap_copy_out(trap, trap_argument(trap, 1), &now, sizeof now);
}

long clocks_get_time_of_day(struct trap *trap)
{
    uint64_t time = trap_argument(trap, 0), zone = trap_argument(trap, 1);
    struct timespec now = read_clock(trap->tracee->process, CLOCK_REALTIME);
    struct timeval shown = {now.tv_sec, now.tv_nsec / 1000};
    long error = time ? trap_copy_out(trap, time, &shown, sizeof shown) : 0;
    return zone && !error
               ? trap_copy_out(trap, zone, &(struct timezone){0}, sizeof(struct timezone))
               : error;
}

long clocks_get_seconds(struct trap *trap)
{
    time_t now = read_clock(trap->tracee->process, CLOCK_REALTIME).tv_sec;
    uint64_t copy = trap_argument(trap, 0);
    long error = copy ? trap_copy_out(trap, copy, &now, sizeof now) : 0;
    return error ? error : now;
}

static long give_ticks(struct tracee *tracee, long result, G_GNUC_UNUSED void *unused)
{
    long per_second = sysconf(_SC_CLK_TCK);
    if (result < 0 || !clocks_govern(tracee->process))
        return result;
    struct timespec now = read_clock(tracee->process, CLOCK_MONOTONIC);
    return now.tv_sec * per_second + now.tv_nsec / (NANOSECONDS / per_second);
}

long clocks_get_ticks(struct trap *trap)
{
    trap_follow_up(trap, (struct tracee_sequel){.finish = give_ticks});
    return TRAP_TO_KERNEL;
}
