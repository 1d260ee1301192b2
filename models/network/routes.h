/* The pipes between two hosts. They are worked out each time where the platform's shape allows it,
 * and otherwise remembered for the pairs in recent use. */
#pragma once

#include "models/pipe.h"
#include "platform/platform.h"

bool routes_init(const struct platform *platform, const struct settings *settings, GError **error);

/* Fills in a route with room for platform_longest_computed_route pipes, if it can. */
bool routes_compute(int from, int to, struct route *route);

/* Returns a reference, or NULL if a host has no way out to a switch and back to itself. A missing
 * route between different hosts ends the run. */
const struct route *routes_look_up(int from, int to);
void routes_release(const struct route *route);
