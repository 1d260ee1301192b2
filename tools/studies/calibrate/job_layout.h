/* How many ranks ran a benchmark and how they lay on the nodes, which not all of them print. The
 * user says so on the command line, or in remarks that hold for the rest of a file. */
#pragma once

#include "base/error.h"

/* Here and in a job, 0 is a number that was not given. */
struct job_layout_options {
    int ranks, ranks_per_node;
    bool used_ranks, used_ranks_per_node;
};

struct job_layout {
    struct job_layout_options *options;
    int ranks, ranks_per_node; /* of the remarks so far, which win */
    bool within_node;
};

/* All that a score says of a run. */
struct job_rate {
    int ranks, ranks_per_node;
    double per_second;   /* bytes or files, by all ranks */
    double most_seconds; /* of the whole command */
};

bool job_layout_is_remark(const char *line);
bool job_layout_read_remark(struct job_layout *job, const char *line, GError **error);

/* Each fails with a question for the user if what was given does not say. */
bool job_layout_count_ranks(const struct job_layout *job, int least, int *ranks, GError **error);
bool job_layout_place(const struct job_layout *job, int ranks, int *ranks_per_node, GError **error);
/* For a benchmark that always has two ranks, which are on two nodes unless the user says. */
bool job_layout_place_pair(const struct job_layout *job, int *ranks_per_node, GError **error);

void job_layout_warn_of_unused(const struct job_layout_options *options);
