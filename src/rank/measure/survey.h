/* How much of a rank's data one stretch of computing touches and changes, from a sample of places.
 * It needs no hardware counters, and changes nothing that a program can see. But it slows the
 * stretch, and each end of it walks the page tables of the whole process. */
#pragma once

#include "rank/measure/holdings.h"

struct survey_result {
    int64_t touched; /* in whole pages */
    int64_t changed; /* in whole cache lines */
};

/* One at a time. False if there is no data; also, with a warning, if the host cannot tell. */
bool survey_begin(const struct holdings *holdings);

/* `fresh_pages` were touched for the first time since the beginning. */
struct survey_result survey_end(int64_t fresh_pages);
