/* How much longer each of several jobs takes than it would with the machine to itself. */
#pragma once

#include "sim/sim.h"

/* Simulates each job alone, in a child process, so that the summary of the real run can compare.
 * Returns false if one of them failed, which the child has then said. */
bool slowdown_prepare(const struct sim_request *request);
