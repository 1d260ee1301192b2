/* Written bytes of an object, as a range_map of struct run. Runs less than a page apart are one,
 * and which of such a run's bytes were written is not kept. */
#pragma once

#include "models/storage/server.h"

/* Returns the run that now holds `range`, and sets `*added` to the bytes that were not there. */
struct run *runs_add(struct range_map *map, struct range range, int64_t *added);

/* Takes the first run within `range` out of the map, and leaves what lay outside. Or NULL. */
struct run *runs_take(struct range_map *map, struct range range);

/* Frees a list of runs that were taken. */
void runs_free(struct run *first);
