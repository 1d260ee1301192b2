/* What a fit tells its user. */
#pragma once

#include "studies/calibrate/fit.h"

/* Prints the rows' errors and the values, and warns of what the rows do not determine. */
void findings_print(const struct fit *fit);

/* The rows as CSV, which the caller frees. */
char *findings_as_csv(const struct fit *fit);

/* The median size of the fitted rows' errors, in percent. */
double findings_median_error(const struct fit *fit);
