/* The ways of running points. Each leaves every point finished, unless it fails or is interrupted.
 * In both, `farside sweep --run-point FOLDER` does the work. */
#pragma once

#include "studies/study/study.h"

bool runner_local(const struct study *study, GPtrArray *waiting, GError **error);
bool runner_slurm(const struct study *study, GPtrArray *waiting, GError **error);

void runner_show_progress(unsigned finished, unsigned total);

/* For a point whose process ended and left no result. */
void runner_give_up(struct point *point, const char *why);
