/* The processor time of the main thread, less what timing it costs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct lap {
    int64_t nanoseconds;
    int64_t pages;   /* that were touched for the first time */
    int shared_ends; /* at how many of its two ends the core was shared with another thread */
};

/* Pages and sharing are looked at only if the lap is expected to be long, since that takes time. */
void stopwatch_reset(bool expects_long);
void stopwatch_start(void);
void stopwatch_stop(void);

/* The sum of the times from each start to its stop. */
struct lap stopwatch_read(void);
