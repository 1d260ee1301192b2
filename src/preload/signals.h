/* The programs' handlers of signals. Where ranks are fibers they are the whole process's. A rank
 * that is a process has its own, which run only while it is in its program. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* At home, once the ranks have their processes: signals from outside are passed on to them. */
void signals_begin_at_home(void);

/* In a rank's new process. */
void signals_begin_in_rank(void);

/* Raises again what came while the rank was not in its program. */
void signals_give_deferred(void);

/* Runs the program's own handler for a crash, and returns whether it has one. */
bool signals_offer_crash(int number, siginfo_t *info, void *context);
