/* mdtest's command line, which alone shows what a run did. */
#pragma once

#include "base/error.h"

/* Of files, in the order in which they run. */
enum mdtest_phase { MDTEST_CREATE, MDTEST_STAT, MDTEST_READ, MDTEST_REMOVE, MDTEST_PHASES };

struct mdtest_command {
    const char *api, *pattern, *folders, *status_file; /* NULL if not given */
    int64_t runs[MDTEST_PHASES];
    int64_t files, files_in_folder; /* for each task */
    int64_t own_folders, stride, at_random;
    int64_t written, read, sync, sync_each;
    int64_t deadline;
    const char *refusal; /* the first option that cannot be modelled, with the reason */
};

struct mdtest_command mdtest_command_read(const char *line);
