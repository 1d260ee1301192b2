/* A rank may wait for a child or a notice in a call that is not replaced: on a semaphore, say. It
 * would wait for ever, as simulated time stands still. A timer finds it, and lets time pass. */
#pragma once

#include "base/simtime.h"

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

/* From now on, for as long as there are children or notices to come. */
void stall_watch(void);

/* In a process of its own, a rank is watched only while it runs. */
void stall_resume(void);

/* For the handler of SPIN_SIGNAL. Returns false if the signal is not this timer's. */
bool stall_take_signal(const siginfo_t *info, const ucontext_t *context);

/* Waits in real time. Returns false if the handler of another signal has run. */
bool stall_pause(sim_time duration);
