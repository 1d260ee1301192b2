/* Starts a program with Farside's library in place of MPICH. */
#pragma once

#include "sim/options.h"

/* Runs the command, which ends with NULL, and returns the exit status. Prints what goes wrong. */
int launch_program(const struct sim_options *options, char **command);
