/* Striping. A file has one object for each stripe of a cycle, which holds every such stripe. A
 * progressive layout has such objects for each component, numbered on from those before. */
#pragma once

#include "models/storage/storage.h"

/* One cycle of stripes, which counts from the beginning of the file. */
static inline int cycle_column(int64_t size, int count, int64_t offset)
{
    return count == 1 ? 0 : (int)(offset / size % count);
}

static inline struct range cycle_first_piece(int64_t size, int count, struct range range)
{
    if (count == 1)
        return range;
    int64_t left = size - range.begin % size;
    return (struct range){range.begin, range.begin + MIN(left, range_length(range))};
}

static inline int64_t cycle_bytes_below(int64_t size, int count, int column, int64_t offset)
{
    if (count == 1)
        return offset;
    int64_t stripe = offset / size, last = stripe % count;
    int64_t in_last_cycle = column < last ? size : column == last ? offset % size : 0;
    return stripe / count * size + in_last_cycle;
}

static inline int cycle_columns_touched(int64_t size, int count, struct range range)
{
    return count == 1 ? 1 : (int)MIN((range.end - 1) / size - range.begin / size + 1, count);
}

/* The functions below, for a progressive layout. */
int progressive_object_at(const struct layout_component *components, int64_t offset);
struct range progressive_first_piece(const struct layout_component *components, struct range range);
int64_t progressive_offset_in(const struct layout_component *components, int object,
                              int64_t offset);
int progressive_objects_touched(const struct layout_component *components, struct range range);
int progressive_nth_object(const struct layout_component *components, struct range range, int n);

static inline int layout_object_count(const struct storage_layout *layout)
{
    return layout->components ? component_end_object(component_at(layout->components, INT64_MAX))
                              : layout->stripe_count;
}

/* How many objects take turns around `offset`. */
static inline int layout_width_at(const struct storage_layout *layout, int64_t offset)
{
    return layout->components ? component_at(layout->components, offset)->stripe_count
                              : layout->stripe_count;
}

static inline int layout_object_at(const struct storage_layout *layout, int64_t offset)
{
    return layout->components ? progressive_object_at(layout->components, offset)
                              : cycle_column(layout->stripe_size, layout->stripe_count, offset);
}

/* The beginning of `range`, as far as it stays in one object. */
static inline struct range layout_first_piece(const struct storage_layout *layout,
                                              struct range range)
{
    return layout->components ? progressive_first_piece(layout->components, range)
                              : cycle_first_piece(layout->stripe_size, layout->stripe_count, range);
}

/* How many of the file's bytes below `offset` are in `object`. */
static inline int64_t layout_offset_in(const struct storage_layout *layout, int object,
                                       int64_t offset)
{
    return layout->components
               ? progressive_offset_in(layout->components, object, offset)
               : cycle_bytes_below(layout->stripe_size, layout->stripe_count, object, offset);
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
    return layout->components
               ? progressive_objects_touched(layout->components, range)
               : cycle_columns_touched(layout->stripe_size, layout->stripe_count, range);
}

static inline int layout_nth_object(const struct storage_layout *layout, struct range range, int n)
{
    return layout->components ? progressive_nth_object(layout->components, range, n)
                              : (layout_object_at(layout, range.begin) + n) % layout->stripe_count;
}

/* Whether the first object is on a metadata server. */
static inline bool layout_begins_on_mdt(const struct storage_layout *layout)
{
    return layout->components && layout->components->on_mdt;
}
