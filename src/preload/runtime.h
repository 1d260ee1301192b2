/* What makes each rank look like a process, gathered for the rank layer to call at each switch. */
#pragma once

#include "rank/runtime.h"

extern const struct rank_runtime preload_runtime;
