/* The machine that runs the simulation. Each figure is measured at its first use, in a few
 * milliseconds, as the median of many short trials. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

static inline int64_t host_nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Whether another thread, perhaps of another virtual machine, shares the core right now. That slows
 * some programs to less than half their speed, for seconds on end. Asking takes about 0.3 us. */
bool host_core_is_shared(void);

/* Those of this thread so far. */
int64_t host_page_faults(void);

/* Of one core, in flops a second. */
double host_speed(void);

/* The bytes a second that one core reads from memory and writes to it. */
double host_stream_bandwidth(void);

/* The nanoseconds of the first touches of so many pages. */
double host_touch_time(int64_t pages);

/* The bytes of one core's own cache, and those that it can count on finding in any. */
int64_t host_core_cache_size(void);
int64_t host_cache_room(void);
