/* The options of a recorded run, which apply to its replay unless the user gives others. */
#pragma once

#include "replay/replay.h"
#include "sim/sim.h"

/* Fills the platform, settings, hints and placement of `sim`, from the first job's trace. `options`
 * and `jobs` are those of `sim`. What it allocates lasts for the run. */
bool recorded_apply(const struct replay_request *request, struct sim_request *sim,
                    struct sim_options *options, struct sim_job *jobs, GError **error);
