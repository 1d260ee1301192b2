/* Turns a crash into a message that names the rank, the signal and the line. */
#pragma once

#include <stdbool.h>

void crash_catch(void);

/* Whether it is one of those that are caught. */
bool crash_is_signal(int number);
