/* Quantities with SimGrid's units: "4MiB", "12.5GBps", "0.3us", "50Gf". */
#pragma once

#include "base/error.h"

enum unit_kind { UNIT_NONE, UNIT_SIZE, UNIT_BANDWIDTH, UNIT_TIME, UNIT_SPEED };

/* Gives bytes, bytes per second, seconds or flops per second, which is also what a bare number
 * means. Fails for a negative value, and for a unit of another kind, with the likely mend. */
bool units_parse(const char *text, enum unit_kind kind, double *value, GError **error);

/* A value for people to read, such as "1.5 MiB". It is returned whole so that it needs no freeing:
 * printf("%s", units_format(bytes, UNIT_SIZE).text). */
struct units_text {
    char text[32];
};
struct units_text units_format(double value, enum unit_kind kind);
