/* Finding races. An access is judged when it is started, against all that is remembered of the same
 * bytes: it races with whatever conflicts with it and is not known to be over. */
#pragma once

#include "check/space.h"

#include <stddef.h>

/* A deed touches a buffer of its own rank. */
void race_touch_buffer(struct deed *deed, enum role role, struct pattern bytes);

/* It touches a target's memory, under that target's lock. */
void race_touch_target(struct deed *deed, enum role role, struct pattern bytes, int target,
                       const struct check_lock *lock, enum hold hold);

/* The program loads or stores, in the call that returns to `caller`. Does nothing without --check.
 */
void race_touch_memory(const void *address, size_t size, enum role role, const void *caller);
