/* Runs of bytes at a regular stride, compared without listing them. */
#pragma once

#include "base/range.h"

/* The first run begins the hull, and the last ends it. Runs do not touch. */
struct pattern {
    struct range hull;
    int64_t length, stride; /* of one run: both are the hull's length */
};

/* `count` runs of `length` bytes, `stride` apart, which may be negative. */
struct pattern pattern_of(int64_t first, int64_t length, int64_t stride, int64_t count);

static inline struct pattern pattern_of_range(struct range range)
{
    return (struct pattern){range, range_length(range), range_length(range)};
}

/* The first bytes that both have, or an empty range. */
struct range pattern_overlap(struct pattern a, struct pattern b);

/* True only if `outer` has every byte of `inner`. It may miss that of unlike strides. */
bool pattern_covers(struct pattern outer, struct pattern inner);
