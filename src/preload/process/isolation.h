/* Whether ranks are fibers or processes: see rank.isolation. */
#pragma once

#include "sim/options.h"

/* Before anything is set up. If ranks may be processes, the simulator's memory becomes common.
 * `other_ranks` are those of the job's other programs. */
bool isolation_foresee(const struct sim_options *options, int other_ranks, GError **error);

/* For rank_runtime. It decides, now that the settings and the number of ranks are known. */
bool isolation_choose(GError **error);
