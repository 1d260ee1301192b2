/* Alarms, POSIX timers and timer descriptors. The kernel's are never set: we keep their times, and
 * do what it would when the simulated clock reaches them. */
#pragma once

#include "overlay/supervisor/clocks.h"

/* Handlers: */
long timers_alarm(struct trap *trap);
long timers_set_interval(struct trap *trap);
long timers_get_interval(struct trap *trap);
long timers_create(struct trap *trap);
long timers_delete(struct trap *trap);
long timers_set(struct trap *trap); /* this and the next are for descriptors too */
long timers_get(struct trap *trap);

/* The process's earliest, or TIME_NEVER. */
sim_time timers_first(const struct tracee_process *process);

void timers_expire(const struct tracee_process *process, sim_time now);

/* The process has begun a new program. */
void timers_note_exec(const struct tracee_process *process);
