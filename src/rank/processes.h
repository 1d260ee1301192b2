/* The processes of ranks, from their start to their end, as home sees them. */
#pragma once

#include "rank/runtime.h"

/* Makes one for each rank, and has the engine run with the baton. They end when it has. */
bool processes_start(pid_t (*make)(struct rank *rank), GError **error);

/* Ends the run unless the caller is on a stack that other processes can see. */
void processes_check_stack(void);
