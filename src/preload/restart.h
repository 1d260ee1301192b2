/* A program that opens MPI with dlopen, as Python does, is started again as ranks. What it has done
 * until then is taken back, since each rank will do it. */
#pragma once

#include <stdbool.h>

/* Call this before main. */
void restart_prepare(char **argv);
bool restart_is_prepared(void);

/* Returns only if that fails, with the reason. */
const char *restart_as_ranks(void);

/* Whether this is the second start. It may be called before any constructor. */
bool restart_has_happened(void);

/* Call this in the simulation, before any rank runs. */
void restart_finish(void);
