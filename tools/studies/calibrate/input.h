/* The kinds of file that hold measurements. */
#pragma once

#include "studies/calibrate/job_layout.h"
#include "studies/calibrate/rows.h"

struct input {
    const char *path;
    char **lines;
    struct job_layout job; /* as the command line gives it */
    char **phase_sets;     /* "PHASE:KEY=VALUE", for IO500; may be NULL */
    char **row_options;    /* for the runs of IOR's and mdtest's rows; may be NULL */
};

/* Adds the rows of whatever kinds the file has, or IO500's folder. It loads `lines` itself. */
bool input_read(struct input input, struct rows *rows, GError **error);

/* A benchmark's lines, which the caller frees. NULL if the file is too large or is no text. */
char **input_load(const char *path, struct rows *rows, GError **error);

/* The whole match and then its groups, which the caller frees, or NULL. `pattern` is a literal. */
char **input_match(const char *pattern, const char *line);
bool input_matches(const char *pattern, const char *line);

/* Whether "PHASE:KEY=VALUE" holds for the phase that `name` begins with. */
bool input_phase_set_holds(const char *set, const char *name);

/* Each adds the file's rows, and none if the file is not of its kind. */
bool input_read_table(const struct input *input, struct rows *rows, GError **error);
bool input_read_benchmarks(const struct input *input, struct rows *rows, GError **error);
bool input_read_osu(const struct input *input, struct rows *rows, GError **error);
bool input_read_imb(const struct input *input, struct rows *rows, GError **error);
bool input_read_ior(const struct input *input, struct rows *rows, GError **error);
bool input_read_ior_json(const struct input *input, struct rows *rows, GError **error);
bool input_read_mdtest(const struct input *input, struct rows *rows, GError **error);
/* Sets `is_done` if the file is one of IO500's folder, which holds nothing else. */
bool input_read_io500(const struct input *input, struct rows *rows, bool *is_done, GError **error);

/* The file of a folder that says most of IO500's results, which the caller frees, or NULL. */
char *input_find_io500_results(const char *folder);
