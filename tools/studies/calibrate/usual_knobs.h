/* What is fitted when the user names nothing. */
#pragma once

#include "studies/calibrate/knobs.h"
#include "studies/calibrate/rows.h"

/* Adds the knobs that the probe's rows depend on, but for the known values of --set. */
bool usual_knobs_add(GArray *knobs, xmlDoc *platform, const struct rows *rows, char **sets,
                     GError **error);

/* Other values would be bent to make up for algorithms that the library does not use. */
void usual_knobs_warn_of_library(const GArray *knobs, xmlDoc *platform, const struct rows *rows);
