/* The system calls that have to do with time, for those whom clocks.h governs. */
#pragma once

#include "overlay/supervisor/family.h"
#include "overlay/supervisor/trap.h"

/* Goes through the table from NULL to NULL. */
const struct trap_row *time_calls_next(const struct trap_row *row);

/* NULL unless the thread has stopped at one. */
const struct trap_row *time_calls_match(const struct trap *trap);

/* Returns whether the thread has stopped at one, and that has now been dealt with. */
bool time_calls_begin(struct tracee *tracee);

/* Sets off the timers and timeouts that are due. */
void time_calls_expire(const struct brood *brood);

/* The same for those whose watched process has ended. Returns how long it is until the next, or
 * TIME_NEVER. */
sim_time time_calls_expire_orphans(void);

/* For a brood that has settled: logs when each member's next is due, and whether it awaits
 * something from outside, as far as those have changed. */
void time_calls_report(const struct brood *brood);
