/* The wall clock is cheap to read, and the thread's own clock is not. So time is taken by the wall,
 * and only a long one is corrected for what the host gave to other processes. */
#include "rank/measure/stopwatch.h"

#include "base/home.h"
#include "rank/measure/host.h"

#include <glib.h>

enum { LONG_NS = 20000, STALE_REFERENCE_NS = 500000, OVERHEAD_TRIALS = 256 };

static PER_PROCESS struct reference {
    int64_t wall, own;
} reference;
static int64_t overhead = -1;
static PER_PROCESS int64_t started, sum;
static PER_PROCESS bool began_shared;
static PER_PROCESS int64_t faults_before; /* -1 if they are not counted */

void stopwatch_start(void)
{
    started = host_nanoseconds(CLOCK_MONOTONIC);
    if (started - reference.wall > STALE_REFERENCE_NS) {
        reference.own = host_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        reference.wall = started = host_nanoseconds(CLOCK_MONOTONIC);
    }
}

void stopwatch_stop(void)
{
    int64_t now = host_nanoseconds(CLOCK_MONOTONIC);
    int64_t length = now - started;
    if (length > LONG_NS) {
        struct reference last = reference;
        reference = (struct reference){now, host_nanoseconds(CLOCK_THREAD_CPUTIME_ID)};
        length -= CLAMP((now - last.wall) - (reference.own - last.own), 0, length);
    }
    sum += length - overhead;
}

/* The least mean of a few, as the clock may tick in tens of nanoseconds. */
static void measure_overhead(void)
{
    int64_t least = INT64_MAX;
    overhead = 0;
    for (int batch = 0; batch < 8; batch++) {
        sum = 0;
        for (int i = 0; i < OVERHEAD_TRIALS; i++) {
            stopwatch_start();
            stopwatch_stop();
        }
        least = MIN(least, sum);
    }
    overhead = least / OVERHEAD_TRIALS;
}

void stopwatch_reset(bool expects_long)
{
    if (overhead < 0)
        measure_overhead();
    sum = 0;
    faults_before = expects_long ? host_page_faults() : -1;
    if (expects_long) {
        began_shared = host_core_is_shared();
        reference.wall = 0;
    }
}

struct lap stopwatch_read(void)
{
    if (faults_before < 0)
        return (struct lap){.nanoseconds = MAX(sum, 0)};
    return (struct lap){MAX(sum, 0), host_page_faults() - faults_before,
                        began_shared + host_core_is_shared()};
}
