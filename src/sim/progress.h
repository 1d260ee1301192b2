/* Keeps in touch with the user during a long run: progress on a terminal, and Ctrl-C. */
#pragma once

#include <stdbool.h>

/* The exit status after a signal is this plus its number, as in a shell. */
enum { PROGRESS_SIGNAL_STATUS = 128 };

void progress_start(bool show_progress);

/* Clears the progress line. Returns the signal that stopped the engine, or 0. */
int progress_stop(void);
