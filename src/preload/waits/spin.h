/* Ranks are not preempted, so one that spins on shared memory with no MPI call would keep the rank
 * that it waits for from running. A watchdog finds such a rank, and makes it yield. */
#pragma once

#include <signal.h>
#include <time.h>

/* Programs do not use it, and debuggers pass it on in silence. */
#define SPIN_SIGNAL SIGURG

void spin_watch(void);

/* Makes a timer that sends the signal to this thread, with its own address as the value. */
void spin_make_timer(clockid_t clock, timer_t *timer);

/* `how` is as for sigprocmask. */
void spin_mask_signal(int how);
