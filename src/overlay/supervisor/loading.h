/* Lets the dynamic loader of a script's command run unwatched. Most of its many calls are for
 * Farside's own library, and would each take two stops. A breakpoint marks its end. */
#pragma once

#include "overlay/supervisor/tracee.h"

/* Call this when the thread has begun a new program. */
void loading_begin(struct tracee *tracee);

/* Call this for a SIGTRAP. Returns whether it was that breakpoint's, and the program can go on. */
bool loading_end(struct tracee *tracee);

/* The nanoseconds that it takes to start, load and end the thread's program without Farside's
 * library. That is measured once for each, by a loader that only lists what it loads. */
int64_t loading_cost(const struct tracee *tracee);
