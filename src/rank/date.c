#include "rank/date.h"

#include "rank/rank.h"

/* The date of a run that must repeat to the byte: 2025-01-01, 00:00 UTC. */
enum { FIXED_DATE = 1735689600 };

time_t ranks_date(void)
{
    static time_t date;
    if (!date)
        date = ranks_settings()->compute_mode == COMPUTE_OFF ? FIXED_DATE : time(NULL);
    return date;
}
