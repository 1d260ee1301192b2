/* Building layouts. A shape is a type map in the making: its data, and its bounds. */
#pragma once

#include "mpi/datatype/datatype.h"

struct shape {
    const struct layout *layout; /* NULL if the type map has nothing, not even bounds */
    int64_t lower, upper;
};

/* Owns the layouts that are made with it. Start from all zeros. */
struct shaper {
    GSList *memory;
    bool overflowed; /* a number went past 63 bits, so the shapes mean nothing */
};

int64_t shaper_add(struct shaper *shaper, int64_t a, int64_t b);
int64_t shaper_multiply(struct shaper *shaper, int64_t a, int64_t b);

static inline struct shape shape_of(const struct datatype *type)
{
    return (struct shape){type->layout, type->lower_bound, type->lower_bound + type->extent};
}

struct shape shape_repeat(struct shaper *shaper, struct shape shape, int64_t count, int64_t stride);
struct shape shape_shift(struct shaper *shaper, struct shape shape, int64_t offset);

/* Shapes one after another, each at its own offset. Start from {.shaper = ...}. */
enum { SHAPE_LIST_RUNS = 61 };
struct shape_list {
    struct shaper *shaper;
    GArray *entries;
    struct range open_run; /* the last run, which the next may lengthen */
    int64_t size, lower, upper;
    bool has_bounds;
    const struct layout *runs[SHAPE_LIST_RUNS]; /* by length, for entries to share */
};

/* Adds `count` copies of `shape`, `stride` apart. */
void shape_list_add(struct shape_list *list, int64_t offset, struct shape shape, int64_t count,
                    int64_t stride);
struct shape shape_list_finish(struct shape_list *list);

/* The layout of no data. */
extern const struct layout layout_empty;
