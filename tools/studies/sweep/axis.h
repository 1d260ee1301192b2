/* What a sweep varies: one key, and its values. */
#pragma once

#include "base/error.h"

struct axis {
    char *key;
    GPtrArray *values; /* text */
};

/* Adds "KEY=A,B,FIRST..LAST" to an array of struct axis *. A key that is there gains the values. */
bool axes_add(GPtrArray *axes, const char *text, GError **error);
void axis_free(void *axis);

/* The option of `run` and `replay` that gives the axis this value. */
char *axis_option(const struct axis *axis, const char *value);

/* The number of combinations. Fails past STUDY_MOST_POINTS. */
bool axes_count_points(const GPtrArray *axes, unsigned *count, GError **error);

/* Which value of an axis a point has. The last axis changes fastest. */
unsigned axes_position(const GPtrArray *axes, unsigned point, unsigned axis);
const char *axes_value(const GPtrArray *axes, unsigned point, unsigned axis);
