/* Ranks are not preempted, so one that spins on shared memory with no MPI call would keep the rank
 * that it waits for from running. A watchdog finds such a rank, and makes it yield. */
#pragma once

#include <signal.h>

/* Programs do not use it, and debuggers pass it on in silence. */
#define SPIN_SIGNAL SIGURG

void spin_watch(void);
