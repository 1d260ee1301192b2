/* Ordered sets of records that begin with a struct range, no two of which overlap. A record's
 * range may change while it is in a map, as long as that stays true. */
#pragma once

#include "base/range.h"

#include <glib.h>

struct range_map {
    GTree *tree; /* made at the first insertion */
};

void range_map_insert(struct range_map *map, void *record);
void range_map_remove(struct range_map *map, void *record);
int range_map_count(const struct range_map *map);

/* These return NULL if there is no such record. */
void *range_map_first_ending_after(const struct range_map *map, int64_t offset);
void *range_map_last_beginning_before(const struct range_map *map, int64_t offset);
void *range_map_first_overlap(const struct range_map *map, struct range range);
