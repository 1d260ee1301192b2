#include "models/storage/layout.h"

static struct range part_in(const struct layout_component *component, struct range range)
{
    return range_intersect(range, (struct range){component->begin, component->end});
}

static int column_at(const struct layout_component *component, int64_t offset)
{
    return cycle_column(component->stripe_size, component->stripe_count, offset);
}

static int columns_touched(const struct layout_component *component, struct range range)
{
    return cycle_columns_touched(component->stripe_size, component->stripe_count,
                                 part_in(component, range));
}

int progressive_object_at(const struct layout_component *components, int64_t offset)
{
    const struct layout_component *component = component_at(components, offset);
    return component->first_object + column_at(component, offset);
}

struct range progressive_first_piece(const struct layout_component *components, struct range range)
{
    const struct layout_component *component = component_at(components, range.begin);
    range.end = MIN(range.end, component->end);
    return cycle_first_piece(component->stripe_size, component->stripe_count, range);
}

int64_t progressive_offset_in(const struct layout_component *components, int object, int64_t offset)
{
    const struct layout_component *component = components;
    while (component_end_object(component) <= object)
        component++;
    int64_t size = component->stripe_size;
    int count = component->stripe_count, column = object - component->first_object;
    return cycle_bytes_below(size, count, column, CLAMP(offset, component->begin, component->end)) -
           cycle_bytes_below(size, count, column, component->begin);
}

int progressive_objects_touched(const struct layout_component *components, struct range range)
{
    const struct layout_component *component = component_at(components, range.begin);
    int count = columns_touched(component, range);
    while (component->end < range.end)
        count += columns_touched(++component, range);
    return count;
}

int progressive_nth_object(const struct layout_component *components, struct range range, int n)
{
    const struct layout_component *component = component_at(components, range.begin);
    while (n >= columns_touched(component, range))
        n -= columns_touched(component++, range);
    int first = column_at(component, part_in(component, range).begin);
    return component->first_object + (first + n) % component->stripe_count;
}
