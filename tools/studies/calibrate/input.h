/* The kinds of file that hold measurements. */
#pragma once

#include "studies/calibrate/rows.h"

struct input {
    const char *path;
    char **lines;
    bool within_node; /* where an OSU benchmark's two ranks were, which it does not print */
};

/* Each adds the file's rows, and none if the file is not of its kind. */
bool input_read_table(const struct input *input, struct rows *rows, GError **error);
bool input_read_osu(const struct input *input, struct rows *rows, GError **error);
bool input_read_ior(const struct input *input, struct rows *rows, GError **error);
