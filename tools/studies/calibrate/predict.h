/* Simulates all rows on trial versions of the platform. */
#pragma once

#include "studies/calibrate/rows.h"
#include "studies/study/study.h"

struct predictor {
    struct study *study;
    GPtrArray *points; /* every run so far, as study_close needs */
    const struct rows *rows;
    char **options;   /* for every run */
    GHashTable *made; /* the point of each run, by its number and the edits that matter to it */
    bool skips_files; /* the probe's rows on files are not simulated, and count as right */
};

/* A trial is a NULL-terminated list of platform edits. Trial t's prediction of row r goes to
 * seconds[t * rows + r]. */
bool predict(struct predictor *predictor, const GPtrArray *trials, double *seconds, GError **error);
