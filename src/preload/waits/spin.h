/* Ranks are not preempted, so one that spins on shared memory with no MPI call would keep the rank
 * that it waits for from running. A watchdog finds such a rank, and makes it yield. */
#pragma once

#include <signal.h>
#include <time.h>

/* Programs do not use it, and debuggers pass it on in silence. */
#define SPIN_SIGNAL SIGURG

void spin_watch(void);

/* In a process of its own, a rank is watched closely only while it runs. */
void spin_resume(void);

/* For the signal's handler: the rank waits in the kernel for a lock that another holds. */
void spin_yield_blocked(const char *instruction);

/* Makes a timer that sends the signal to this thread, with its own address as the value. */
void spin_make_timer(clockid_t clock, timer_t *timer);

/* `how` is as for sigprocmask. */
void spin_mask_signal(int how);
