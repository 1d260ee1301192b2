/* What the report draws beyond the summary. Each view keeps a bounded picture of the run, whatever
 * its size and length, and long lists of numbers travel as text, separated by spaces. */
#pragma once

#include "summary/observer.h"

void timeline_view_start(const struct run_description *run);
JsonObject *timeline_view_as_json(void);

void traffic_start(const struct run_description *run);
JsonObject *traffic_as_json(void);

void usage_start(const struct run_description *run);
JsonObject *usage_as_json(sim_time end);

void file_maps_start(void);
JsonObject *file_maps_as_json(void);
