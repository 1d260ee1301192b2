/* Keeps a slip on the command line from costing the user a file. */
#pragma once

#include "sim/options.h"

/* Fails if an output is the same file as an input or as another output. `inputs` and `outputs` add
 * to the files that the options name; each is NULL or ends with NULL. Any number of outputs may
 * share a device or a pipe. */
bool overwrite_check(const struct sim_options *options, char *const *inputs, char *const *outputs,
                     GError **error);
