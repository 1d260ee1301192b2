/* A sweep's pictures, as inline SVG and HTML. Each shows the predicted time over one or two axes,
 * with every other axis at its value in the point `base`. */
#pragma once

#include "studies/sweep/results.h"

enum { NO_AXIS = -1 };

/* A curve along `across` for each value of `series`, or one curve if that is NO_AXIS. */
void chart_curves(GString *html, const struct sweep *sweep, unsigned base, int across, int series);

void chart_heat_map(GString *html, const struct sweep *sweep, unsigned base, int across, int down);

/* Appends with each argument escaped, so that users' text stays text. */
void html_append(GString *html, const char *format, ...) G_GNUC_PRINTF(2, 3);
