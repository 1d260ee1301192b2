/* The threads that ranks start, and their thread-specific data. */
#pragma once

#include <stdbool.h>

void threads_resume(void);

/* Waits until none of the running rank's threads runs, since its globals are about to leave. */
void threads_suspend(void);

/* Whether the running rank has threads besides its main one. */
bool threads_exist(void);

/* Whether any of those is awake. */
bool threads_are_running(void);

/* Waits until none is, if that comes soon. Call it in the simulator. */
void threads_let_finish(void);
