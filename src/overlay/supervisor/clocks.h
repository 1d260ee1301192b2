/* The clocks of a watched process's descendants, which show simulated time. When that process has
 * ended, they go on from there in real time. All times here are in picoseconds. */
#pragma once

#include "base/simtime.h"
#include "overlay/supervisor/trap.h"

#include <sys/time.h>

bool clocks_govern(const struct tracee_process *process);

sim_time clocks_now(const struct tracee_process *process);

/* Those of processor time are not. */
bool clocks_is_simulated(clockid_t clock);

/* TIME_NEVER if no run lasts so long, and -1 if the kernel would refuse it. */
sim_time clocks_duration(struct timespec given);

/* When that long has passed, or when the clock shows that. Likewise. */
sim_time clocks_after(const struct tracee_process *process, struct timespec given);
sim_time clocks_when(const struct tracee_process *process, clockid_t clock, struct timespec given);

/* These round up. A negative duration is 0. */
struct timespec clocks_timespec(sim_time duration);
struct timeval clocks_timeval(sim_time duration);

struct timespec clocks_of_timeval(struct timeval given);

/* Handlers: */
long clocks_get_time(struct trap *trap);
long clocks_get_time_of_day(struct trap *trap);
long clocks_get_seconds(struct trap *trap);
long clocks_get_ticks(struct trap *trap);
