/* Half-open byte ranges. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct range {
    int64_t begin, end;
};

static inline bool range_is_empty(struct range range)
{
    return range.end <= range.begin;
}

static inline int64_t range_length(struct range range)
{
    return range_is_empty(range) ? 0 : range.end - range.begin;
}

static inline struct range range_intersect(struct range a, struct range b)
{
    return (struct range){a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}

static inline bool range_overlaps(struct range a, struct range b)
{
    return !range_is_empty(range_intersect(a, b));
}

static inline bool range_contains(struct range outer, struct range inner)
{
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

/* The smallest range that holds both. */
static inline struct range range_hull(struct range a, struct range b)
{
    if (range_is_empty(a) || range_is_empty(b))
        return range_is_empty(a) ? b : a;
    return (struct range){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}
