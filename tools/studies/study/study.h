/* A study runs one `farside run` or `replay` command many times, with changes. Each run is a point,
 * with a folder of its own that holds its command, its logs and its result. */
#pragma once

#include "base/error.h"

#include <json-glib/json-glib.h>

enum { STUDY_MOST_POINTS = 100000 };

struct study {
    int jobs; /* points at once; 0 for one per core */
    char *runner;
    char **slurm_options;
    char **inputs;
    gboolean keep;
    char *report; /* a second output, or NULL */

    char *folder;   /* holds the points' folders */
    char *verb;     /* "run" or "replay" */
    char **options; /* the command's simulation options */
    char **rest;    /* its program or traces, and what follows */
    bool told_of_change, files_keep_changing;
};

struct point {
    char *folder;
    bool finished;
    char *failure;       /* NULL if it ended well */
    JsonObject *summary; /* NULL if the run wrote none */
    double seconds;      /* predicted */
    /* When its data is on the targets: INFINITY if never, and NAN if its summary does not say. */
    double durable_seconds;
    int64_t peak_memory;
    bool killed;   /* as for lack of memory */
    bool given_up; /* its process left no result, as when a Slurm task runs out of time */
};

/* Whether the predicted time leaves out enough of the writing to matter. */
static inline bool point_ends_before_durable(const struct point *point)
{
    return !point->failure && point->durable_seconds > 1.01 * point->seconds;
}

void study_add_options(GOptionContext *parser, struct study *study);

/* `command` starts with the verb. The folder is made beside `output`. */
bool study_open(struct study *study, char **command, const char *output, GError **error);

/* A point with these options added. It is finished already if an interrupted study ran it. If
 * `romio_hints` is not NULL, the point runs with that text as its ROMIO_HINTS file. */
struct point *study_point(struct study *study, char **added, const char *romio_hints,
                          GError **error);

/* Runs those that are not finished, with progress on a terminal, and again those whose files have
 * changed meanwhile. Fails if it is interrupted, or if a run has read one of the study's outputs.
 */
bool study_run(struct study *study, GPtrArray *points, GError **error);

/* Whether Ctrl-C has been pressed. */
bool study_is_interrupted(void);

/* Removes the folder, but for the logs of failed points or all that --keep asks for. The next study
 * starts afresh either way, unless a point was given up: then the finished ones stay for it. */
void study_close(struct study *study, GPtrArray *points);
