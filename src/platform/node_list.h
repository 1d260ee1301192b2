/* Slurm's way to name many nodes, as in "nid[001-008,012],rack[1-2]-n[0-3]-ib". */
#pragma once

#include "base/error.h"

/* Cuts the next item off `*list`, at a comma or space outside brackets. NULL at the end. */
char *node_list_next_item(char **list);

/* Visits the names of one item, the last bracket turning fastest, until `visit` fails. Fails before
 * any visit if the item is malformed or has more than `most` names. */
bool node_list_expand(const char *item, int most,
                      bool (*visit)(const char *name, void *arg, GError **error), void *arg,
                      GError **error);
