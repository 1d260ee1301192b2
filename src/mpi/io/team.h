/* The ranks that share a file: where they sit, and which of them aggregate. */
#pragma once

#include "platform/platform.h"

struct team {
    int size;
    int node_count;   /* nodes are numbered in order of their lowest member */
    int *by_node;     /* the members, node after node */
    int *node_starts; /* where each node begins in by_node, and where the last one ends */
    int *aggregators;
    int aggregator_count;
};

/* `hosts` holds each member's host. */
void team_init(struct team *team, const int *hosts, int size);
void team_clear(struct team *team);

/* Chooses at most `most` aggregators by ROMIO's cb_config_list, in which `node_names` are looked
 * up. It chooses none if the list matches no node. */
void team_choose_aggregators(struct team *team, const char *list, const char *const *node_names,
                             int most);
