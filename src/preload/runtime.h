/* What makes each rank look like a process, gathered for the rank layer to call at each switch. */
#pragma once

#include "rank/runtime.h"

extern const struct rank_runtime preload_runtime;

/* For a process that has joined a run under way, as that rank. */
_Noreturn void runtime_join(struct rank *rank);
