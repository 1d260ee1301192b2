/* A pattern search over the hints. From the best choice so far it tries each knob one stop either
 * way, then each knob at every stop, then pairs of knobs together, and starts again after a gain.
 */
#pragma once

#include "studies/study/study.h"
#include "studies/tune/space.h"

struct search {
    struct study *study;
    const struct space *space;
    GPtrArray *points; /* every run so far, which the search adds to */
    unsigned budget;   /* the most that there may be */
    struct choice best;
    const struct point *best_point; /* NULL if every choice failed */
};

/* As study_point, but a stored result that does not say when its data is durable is dropped. */
struct point *search_point(struct study *study, char **added, const char *hints, GError **error);

/* Minimises the time until the data is durable, which no cache can hide. */
bool search_run(struct search *search, GError **error);
