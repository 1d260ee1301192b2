/* A child of fork must find memory as it was, and change none of its parent's. So where the
 * simulator's memory is common, the child gets a copy. */
#pragma once

#include "base/range.h"

#include <sys/types.h>

/* Call this once that memory is common, before any other handler of fork is set. */
void forks_watch(struct range globals);

/* A fork whose child keeps the memory in common. */
pid_t forks_make_sharer(void);
