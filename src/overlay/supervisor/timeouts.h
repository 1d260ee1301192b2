/* Calls that wait with a timeout. The kernel gets them without one, and they are interrupted when
 * the simulated clock has reached it. */
#pragma once

#include "overlay/supervisor/clocks.h"

/* Goes through their rows from NULL to NULL. */
const struct trap_row *timeouts_next(const struct trap_row *row);

/* When the sleep at which the thread has stopped is over, or -1 if that is for the kernel to say.
 */
sim_time timeouts_end_of_sleep(const struct trap *trap);

/* The process's earliest, or TIME_NEVER. */
sim_time timeouts_first(const struct tracee_process *process);

/* Ends those that are due. */
void timeouts_expire(const struct tracee_process *process, sim_time now);

/* Call this before the thread takes a signal. */
void timeouts_note_signal(struct tracee *tracee, int number);
