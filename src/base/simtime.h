/* Simulated time, in whole picoseconds, so that sums are exact and runs repeat to the byte. */
#pragma once

#include <stdint.h>

typedef int64_t sim_time;

#define TIME_NANOSECOND INT64_C(1000)
#define TIME_MICROSECOND (1000 * TIME_NANOSECOND)
#define TIME_MILLISECOND (1000 * TIME_MICROSECOND)
#define TIME_SECOND (1000 * TIME_MILLISECOND)
/* A run ends with an error here, far enough below overflow that a few such times can be added. */
#define TIME_LIMIT (TIME_SECOND * 86400 * 30)
#define TIME_NEVER INT64_MAX

static inline sim_time time_from_seconds(double seconds)
{
    double ticks = seconds * (double)TIME_SECOND + 0.5;
    return ticks < (double)TIME_LIMIT ? (sim_time)ticks : TIME_LIMIT;
}

static inline double time_to_seconds(sim_time time)
{
    return (double)time / (double)TIME_SECOND;
}

/* How long `bytes` take at `bandwidth` bytes per second. */
static inline sim_time time_for_bytes(int64_t bytes, double bandwidth)
{
    return time_from_seconds((double)bytes / bandwidth);
}
