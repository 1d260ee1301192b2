/* The ranks that share a file: where they sit, and which of them aggregate. */
#pragma once

#include "mpi/coll/nodes.h"

struct team {
    int size;
    const struct node_map *nodes;
    int *aggregators;
    int aggregator_count;
};

/* Chooses at most `most` aggregators by ROMIO's cb_config_list, in which `node_names` are looked
 * up. It chooses none if the list matches no node. The caller frees team->aggregators. */
void team_choose_aggregators(struct team *team, const char *list, const char *const *node_names,
                             int most);
