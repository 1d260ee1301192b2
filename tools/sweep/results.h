/* A finished sweep, and the forms that it is shown in. */
#pragma once

#include "study/study.h"
#include "sweep/axis.h"

struct sweep {
    const char *command;
    GPtrArray *axes;   /* struct axis * */
    GPtrArray *points; /* struct point *, in the order of axes_position */
};

static inline const struct axis *sweep_axis(const struct sweep *sweep, unsigned axis)
{
    return sweep->axes->pdata[axis];
}

static inline const struct point *sweep_point(const struct sweep *sweep, unsigned point)
{
    return sweep->points->pdata[point];
}

/* The points' numbers, fastest first and failed ones last. */
GArray *sweep_ranking(const struct sweep *sweep);

/* What bounded a point's time, or why it failed. */
const char *sweep_remark(const struct point *point);

/* The caller frees each. */
char *sweep_as_csv(const struct sweep *sweep);
char *sweep_as_table(const struct sweep *sweep);
char *sweep_as_html(const struct sweep *sweep);
