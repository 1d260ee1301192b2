/* The result of a command as a whole, when it has run several MPI programs. */
#pragma once

#include "sim/options.h"

#include <json-glib/json-glib.h>

/* `entries` are the receipt's. If they are of more than one program, it prints their total and
 * writes the summary of them all. `commands` is the timekeeper's summary, or NULL. */
bool script_report(const GArray *entries, JsonObject *commands, const struct sim_options *options,
                   const char *name, GError **error);
