/* Striping. A file has one object for each stripe of a cycle, which holds every such stripe. */
#pragma once

#include "models/storage/storage.h"

static inline int layout_object_count(const struct storage_layout *layout)
{
    return layout->stripe_count;
}

/* How many objects take turns around `offset`. */
static inline int layout_width_at(const struct storage_layout *layout, int64_t offset)
{
    (void)offset;
    return layout->stripe_count;
}

static inline int layout_object_at(const struct storage_layout *layout, int64_t offset)
{
    return layout->stripe_count == 1 ? 0
                                     : (int)(offset / layout->stripe_size % layout->stripe_count);
}

/* The beginning of `range`, as far as it stays in one object. */
static inline struct range layout_first_piece(const struct storage_layout *layout,
                                              struct range range)
{
    if (layout->stripe_count == 1)
        return range;
    int64_t left = layout->stripe_size - range.begin % layout->stripe_size;
    return (struct range){range.begin, range.begin + MIN(left, range_length(range))};
}

/* How many of the file's bytes below `offset` are in `object`. */
static inline int64_t layout_offset_in(const struct storage_layout *layout, int object,
                                       int64_t offset)
{
    if (layout->stripe_count == 1)
        return offset;
    int64_t size = layout->stripe_size, stripe = offset / size;
    int64_t column = stripe % layout->stripe_count;
    int64_t in_last_cycle = object < column ? size : object == column ? offset % size : 0;
    return stripe / layout->stripe_count * size + in_last_cycle;
}

/* Where the file's `range` lies in `object`. It may be empty. */
static inline struct range layout_range_in(const struct storage_layout *layout, int object,
                                           struct range range)
{
    return (struct range){layout_offset_in(layout, object, range.begin),
                          layout_offset_in(layout, object, range.end)};
}

/* How many objects a range that is not empty touches, in turn from that of its beginning. */
static inline int layout_objects_touched(const struct storage_layout *layout, struct range range)
{
    if (layout->stripe_count == 1)
        return 1;
    int64_t stripes = (range.end - 1) / layout->stripe_size - range.begin / layout->stripe_size + 1;
    return (int)MIN(stripes, layout->stripe_count);
}

static inline int layout_nth_object(const struct storage_layout *layout, struct range range, int n)
{
    return (layout_object_at(layout, range.begin) + n) % layout->stripe_count;
}
