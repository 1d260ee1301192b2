/* The pipes between two hosts, remembered for the pairs in recent use. */
#pragma once

#include "models/pipe.h"
#include "platform/platform.h"

bool routes_init(const struct platform *platform, const struct settings *settings, GError **error);

/* Returns a reference, or NULL if a host has no way out to a switch and back to itself. A missing
 * route between different hosts ends the run. */
struct route *routes_between(int from, int to);
