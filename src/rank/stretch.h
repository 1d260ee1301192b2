/* Measuring a rank's computing. A stretch lasts from where the rank's time was last needed to where
 * it is next needed, and pauses for calls that take none. Closing it adds to the rank's debt. */
#pragma once

#include "rank/rank.h"

/* The running rank enters its program, and leaves it. The first resume opens a stretch. */
void stretch_resume(void);
void stretch_pause(void);

/* The nanoseconds that stretches like the open one have lately taken; 0 once it has paused. */
double stretch_usual_time(void);

extern bool stretch_is_open;
void stretch_finish(site_id site);

/* Nothing happens if none is open. The site is that of the call that ends it, or SITE_UNKNOWN. */
static inline void stretch_close(site_id site)
{
    if (stretch_is_open && !rank_current->roams)
        stretch_finish(site);
}

/* Adds processor time that was measured in another way. */
void stretch_add(double seconds);
void stretch_add_pages(struct rank *rank, int64_t pages);
