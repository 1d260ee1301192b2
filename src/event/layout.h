/* The parts of a progressive layout. Each is a range of the file with stripes of its own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum layout_source { LAYOUT_OF_SETTINGS, LAYOUT_OF_FOLDER, LAYOUT_OF_HINTS, LAYOUT_OF_APPEND };

/* In an array, the first begins at 0 and the last ends at INT64_MAX. */
struct layout_component {
    int64_t begin, end;
    int64_t stripe_size;
    int stripe_count;
    int first_object; /* among the file's */
    bool on_mdt;      /* its one object is on a metadata server */
};

static inline bool component_is_last(const struct layout_component *component)
{
    return component->end == INT64_MAX;
}

static inline const struct layout_component *component_at(const struct layout_component *component,
                                                          int64_t offset)
{
    while (component->end <= offset && !component_is_last(component))
        component++;
    return component;
}

static inline int component_end_object(const struct layout_component *component)
{
    return component->first_object + component->stripe_count;
}
