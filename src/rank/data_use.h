/* The data of the running rank's stretches of computing: which of it they use, and whether they
 * find it in the host's cache. Times are in nanoseconds. */
#pragma once

#include "rank/habit.h"

struct data_use {
    int64_t touched, traffic, working_set; /* bytes */
    double time;                           /* that the host's memory took for the traffic */
};

/* Before a stretch. It may warm the cache, and may begin a sample. Returns whether it has left
 * the cache cold where it sometimes warms it. */
bool data_use_prepare(struct origin *origin);

/* After it: ends that sample, and returns the stretch's time less what the sample added. */
double data_use_end_sample(struct origin *origin, struct habit *habit, double time,
                           int64_t fresh_pages);

struct data_use data_use_of(struct origin *origin, const struct habit *habit, double time,
                            int64_t fresh_pages);
