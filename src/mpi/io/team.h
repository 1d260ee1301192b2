/* The ranks that share a file: where they sit, and which of them aggregate. */
#pragma once

#include "mpi/coll/nodes.h"

#include <stdint.h>

struct team {
    int size;
    const struct node_map *nodes;
    int grid_rows; /* the first dimension of a Cartesian grid that has several; or 0 */
    int *aggregators;
    int aggregator_count;
};

/* Chooses the aggregators by ROMIO's cb_config_list, in which `node_names` are looked
 * up. It chooses none if the list matches no node. The caller frees team->aggregators. */
void team_choose_aggregators(struct team *team, const char *list, const char *const *node_names);

/* Keeps at most `most` of them, as far apart as can be: on evenly spaced nodes, or else dealt to
 * the nodes in turn. */
void team_spread_aggregators(struct team *team, int64_t most);
