/* Chooses the targets of a file's objects, as they come to be needed. */
#pragma once

#include "models/storage/file.h"

/* For a new file: makes the objects of its first component. */
void allocator_begin(struct storage_file *file);

/* For a file that is made again under the same name, and keeps those. */
void allocator_begin_again(struct storage_file *file);

/* Makes the objects of all components that begin below `size`. */
void allocator_reach(struct storage_file *file, int64_t size);

/* How many objects have been made. They are the first so many. */
static inline int allocator_objects_made(const struct storage_file *file)
{
    const struct layout_component *components = file->layout.components;
    return components ? component_end_object(component_at(components, file->made_end - 1))
                      : file->layout.stripe_count;
}
