/* Starts a program with Farside's library in place of MPICH. */
#pragma once

#include "sim/options.h"

/* Runs the command, under `wrapper` if that is not NULL, and returns the exit status. Both lists
 * end with NULL. Prints what goes wrong. */
int launch_program(const struct sim_options *options, char **wrapper, char **command);
