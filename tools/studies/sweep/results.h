/* A finished sweep, and the forms that it is shown in. */
#pragma once

#include "base/units.h"
#include "studies/study/study.h"
#include "studies/sweep/axis.h"

#include <math.h>

struct sweep {
    const char *command;
    GPtrArray *axes;   /* struct axis * */
    GPtrArray *points; /* struct point *, in the order of axes_position */
    bool by_durable;   /* points are ranked and drawn by when their data is durable */
};

static inline const struct axis *sweep_axis(const struct sweep *sweep, unsigned axis)
{
    return sweep->axes->pdata[axis];
}

static inline const struct point *sweep_point(const struct sweep *sweep, unsigned point)
{
    return sweep->points->pdata[point];
}

/* The time by which a point is ranked and drawn. It is not finite if the point has none. */
static inline double sweep_seconds(const struct sweep *sweep, const struct point *point)
{
    return point->failure ? INFINITY : sweep->by_durable ? point->durable_seconds : point->seconds;
}

/* How many points end before their data is durable. */
unsigned sweep_count_unwritten(const struct sweep *sweep);

/* The point's durable time, or a word in its place. */
struct units_text sweep_durable_text(const struct point *point);

/* The points' numbers, fastest first and failed ones last. */
GArray *sweep_ranking(const struct sweep *sweep);

/* What bounded a point's time, or why it failed. */
const char *sweep_remark(const struct point *point);

/* The caller frees each. */
char *sweep_as_csv(const struct sweep *sweep);
char *sweep_as_table(const struct sweep *sweep);
char *sweep_as_html(const struct sweep *sweep);
