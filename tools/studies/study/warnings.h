/* The points' logs are removed, so what they warn of is passed on. */
#pragma once

#include "studies/study/study.h"

/* Prints each distinct warning and ignored hint of these finished points once. */
void study_pass_on_warnings(struct point *const *points, unsigned count);
