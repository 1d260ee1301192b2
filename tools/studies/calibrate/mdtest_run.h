/* A run of mdtest. The rate of each phase becomes the probe's case for its work. */
#pragma once

#include "studies/calibrate/job_layout.h"
#include "studies/calibrate/mdtest_command.h"
#include "studies/calibrate/rows.h"

struct mdtest_run {
    struct mdtest_command command;
    int tasks, tasks_per_node;
    int64_t shift;      /* in tasks that fill the nodes in order, from one phase to the next */
    char **row_options; /* for the run of each row; may be NULL */
};

/* `files` is the number that each task handled, in `seconds`. */
bool mdtest_run_add_result(const struct mdtest_run *run, enum mdtest_phase phase, double files,
                           double seconds, const char *where, struct rows *rows, GError **error);

/* The same for a run of one phase, of which only the command, the job and the rate are known. */
bool mdtest_run_add_rate(const char *command, struct job_rate rate, char **row_options,
                         const char *where, struct rows *rows, GError **error);
