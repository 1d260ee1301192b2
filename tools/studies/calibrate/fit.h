/* Finds the values of the knobs under which the predictions are nearest to the measurements. */
#pragma once

#include "studies/calibrate/knobs.h"
#include "studies/calibrate/predict.h"

/* A knob whose doubt is above this factor is not determined. */
#define FIT_MOST_DOUBT 1.5

struct fit {
    struct predictor *predictor;
    GArray *knobs;
    int steps; /* the most of the search; 0 only compares */

    double *predicted; /* by row */
    double *left_out;  /* by row: its prediction by a fit to the others, or NAN if they give none */
    double *doubt; /* by knob: its standard error as a factor, or INFINITY if it has no effect */
    bool converged;
};

/* Leaves the result in the knobs' texts and in `fit`. A knob that the rows give no reason to move
 * ends with no text. */
bool fit_run(struct fit *fit, GError **error);
