/* Hostfiles, as SMPI, MPICH, Open MPI and Slurm take them. */
#pragma once

#include "platform/platform.h"

enum { MOST_SLOTS = 1 << 24 };

/* Consecutive ranks on one host. */
struct slots {
    int host, count;
};

/* Appends the file's struct slots to `list`, and puts each host's max_slots, if it has any, in
 * `most_ranks`, which has a 0 for every host. `ranks_per_node` is 0 if the user did not say. */
bool hostfile_read(const struct platform *platform, const char *path, int ranks_per_node,
                   GArray *list, int *most_ranks, GError **error);
