/* Keeps the simulated time of a script. It is a simulation of its own, whose one rank has the
 * script for its child. */
#pragma once

#include "sim/options.h"

#include <json-glib/json-glib.h>

struct timekeeper {
    GPid id; /* 0 if there is none */
    char *receipt;
};

/* The next child of this process is the script. There is none where that cannot be watched.
 * The script's environment gains what its programs need. */
struct timekeeper timekeeper_start(const struct sim_options *options, char ***environment);

/* Call it when the script has ended. Returns the summary of its simulation, or NULL. */
JsonObject *timekeeper_finish(struct timekeeper keeper);
