#include "check/pattern.h"

#include <glib.h>

struct pattern pattern_of(int64_t first, int64_t length, int64_t stride, int64_t count)
{
    int64_t last = first + (count - 1) * stride;
    struct range hull = {MIN(first, last), MAX(first, last) + length};
    return count == 1 || ABS(stride) <= length ? pattern_of_range(hull)
                                               : (struct pattern){hull, length, ABS(stride)};
}

/* The first run that ends after `position`. It may lie beyond the hull. */
static struct range run_after(struct pattern pattern, int64_t position)
{
    int64_t past = position - pattern.hull.begin - pattern.length;
    int64_t begin =
        pattern.hull.begin + (past < 0 ? 0 : past / pattern.stride + 1) * pattern.stride;
    return (struct range){begin, begin + pattern.length};
}

struct range pattern_overlap(struct pattern a, struct pattern b)
{
    struct range both = range_intersect(a.hull, b.hull);
    /* With equal strides, what one period does not show, no other will. */
    if (a.stride == b.stride && range_length(both) / 2 > a.stride)
        both.end = both.begin + 2 * a.stride;
    for (int64_t position = both.begin; position < both.end;) {
        struct range shared = range_intersect(run_after(a, position), run_after(b, position));
        if (!range_is_empty(shared) && shared.begin < both.end)
            return shared;
        position = shared.begin;
    }
    return (struct range){0, 0};
}

bool pattern_covers(struct pattern outer, struct pattern inner)
{
    if (!range_contains(outer.hull, inner.hull))
        return false;
    return outer.length == outer.stride ||
           (outer.stride == inner.stride &&
            (inner.hull.begin - outer.hull.begin) % outer.stride + inner.length <= outer.length);
}
