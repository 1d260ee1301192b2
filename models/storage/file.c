#include "models/storage/file.h"

#include "base/message.h"
#include "event/storage.h"
#include "models/storage/allocator.h"
#include "models/storage/cache.h"
#include "models/storage/drain.h"
#include "models/storage/extent_lock.h"
#include "models/storage/folder_layouts.h"
#include "models/storage/residence.h"
#include "models/storage/server.h"
#include "models/storage/writeback.h"

static struct file_name *find_name(const struct volume *volume, const char *path)
{
    return g_tree_lookup(volume->names, path);
}

static void enter_name(struct volume *volume, struct file_name *name, const char *path)
{
    name->path = g_intern_string(path);
    g_tree_replace(volume->names, (char *)name->path, name);
}

struct storage_file *file_find(const struct volume *volume, const char *path)
{
    const struct file_name *name = find_name(volume, path);
    return name && name->exists ? name->first : NULL;
}

static void set_allocated(struct file_object *object, int64_t bytes)
{
    object->device->used += bytes - object->allocated;
    object->allocated = bytes;
}

static struct storage_file *lay_out(struct volume *volume, struct file_name *name,
                                    const struct layout_plan *plan)
{
    struct storage_layout layout = plan->layout;
    struct storage_file *file = g_new(struct storage_file, 1);
    *file = (struct storage_file){.name = name, .volume = volume, .layout = layout, .plan = plan};
    file->objects = g_new0(struct file_object, (size_t)layout_object_count(&layout));
    file->next = name->first;
    name->first = file;
    return file;
}

static void announce(struct storage_file *file)
{
    const struct layout_plan *plan = file->plan;
    struct storage_layout layout = plan->layout;
    file->is_announced = true;
    file_layout_event_emit(&(struct file_layout_event){
        file->name->path, file->volume->filesystem->mount, layout.type, layout.stripe_size,
        layout.stripe_count, layout.components, plan->text, plan->source});
}

/* A file that is made again with the same layout keeps its objects. */
static void begin_file(struct volume *volume, struct file_name *name,
                       const struct storage_open *how)
{
    const struct layout_plan *plan = folder_layouts_choose(volume->filesystem, name->path, how);
    struct storage_file *file = name->first;
    if (file && file->plan->text == plan->text)
        allocator_begin_again(file);
    else
        allocator_begin(file = lay_out(volume, name, plan));
    allocator_reach(file, name->size);
    for (int i = 0; i < layout_object_count(&file->layout); i++) {
        int64_t size = layout_offset_in(&file->layout, i, name->size);
        residence_begin(&file->objects[i], size);
        set_allocated(&file->objects[i], size);
        file->objects[i].stored = size;
    }
}

/* A program that knows only plain layouts is told of one component. */
static void choose_reported_component(struct storage_file *file)
{
    int64_t last_byte = file->name->size > 0 ? file->made_end - 1 : INT64_MAX;
    const struct layout_component *component = component_at(file->layout.components, last_byte);
    file->layout.stripe_size = component->stripe_size;
    file->layout.stripe_count = component->stripe_count;
}

struct storage_file *file_get(struct volume *volume, const char *path,
                              const struct storage_open *how)
{
    struct file_name *name = find_name(volume, path);
    /* Whoever has a removed file open keeps it apart from a new one of the same path. */
    if (!name || (!name->exists && name->opens > 0))
        enter_name(volume, name = g_new0(struct file_name, 1), path);
    if (how->create || !name->exists) {
        file_set_size(name, how->create ? 0 : how->size);
        begin_file(volume, name, how);
    }
    name->exists = true;
    name->is_as_borrowed = false;
    if (!name->first->is_announced)
        announce(name->first);
    if (name->first->layout.components && name->opens == 0)
        choose_reported_component(name->first);
    return name->first;
}

static void free_room_and_caches(struct storage_file *file)
{
    for (int i = 0; i < layout_object_count(&file->layout); i++) {
        set_allocated(&file->objects[i], 0);
        residence_truncate(&file->objects[i], 0);
        server_truncate(&file->objects[i], 0);
    }
    for (struct file_view *view = file->view; view; view = view->next) {
        writeback_flush(view, ALL_OBJECTS, NO_CALLBACK);
        cache_forget(view, ALL_OBJECTS, WHOLE_FILE);
        extent_locks_drop_idle(view);
    }
}

struct storage_file *file_borrow(struct volume *volume, const char *path,
                                 const struct layout_plan *plan)
{
    struct storage_file *known = file_find(volume, path);
    struct file_name *name = g_new(struct file_name, 1);
    *name = (struct file_name){.exists = true, .is_as_borrowed = true};
    enter_name(volume, name, path);
    if (known) {
        free_room_and_caches(known);
        name->parts = g_steal_pointer(&known->name->parts);
        for (const GSList *link = name->parts; link; link = link->next) {
            struct file_name *part = ((struct storage_file *)link->data)->name;
            part->whole = part->whole == known->name ? name : part->whole;
        }
        known->name->whole = NULL;
    } else {
        volume->borrowed = g_slist_prepend(volume->borrowed, (char *)name->path);
    }
    return lay_out(volume, name, plan);
}

void file_add_part(struct file_name *whole, struct storage_file *part)
{
    if (part->name->whole == whole || whole->whole || part->name->parts)
        return;
    part->name->whole = whole;
    whole->parts = g_slist_prepend(whole->parts, part);
}

/* A node may have removed its part, and made another file of that name. */
static struct storage_file *part_at(const struct file_name *whole, const GSList *link)
{
    struct storage_file *part = link->data;
    return part->name->whole == whole ? part : NULL;
}

/* Which bytes are holes is not kept: an object takes what was written to it, up to its size. */
static int64_t allocated_after(const struct storage_file *file, int object, struct range range)
{
    int64_t size = layout_offset_in(&file->layout, object, MAX(file->name->size, range.end));
    int64_t written = range_length(layout_range_in(&file->layout, object, range));
    int64_t before = file->objects[object].allocated;
    return before + MIN(written, size - before);
}

static bool has_capacity_limit(const struct volume *volume)
{
    return volume->settings->fs_target_capacity > 0 && !volume->filesystem->drain_to;
}

bool storage_fits(const struct storage_file *file, struct range range)
{
    if (G_UNLIKELY(range.end > file->plan->most_bytes) && !range_is_empty(range)) {
        message_warn_once("a write fails beyond the end of the layout \"%s\"; add -E eof",
                          file->plan->text);
        return false;
    }
    if (range_is_empty(range) || !has_capacity_limit(file->volume))
        return true;
    for (int n = 0; n < layout_objects_touched(&file->layout, range); n++) {
        int index = layout_nth_object(&file->layout, range, n);
        const struct file_object *object = &file->objects[index];
        int64_t growth = allocated_after(file, index, range) - object->allocated;
        if (growth > 0 &&
            growth > file->volume->settings->fs_target_capacity - object->device->used)
            return false;
    }
    return true;
}

bool file_allocate(struct storage_file *file, struct range range)
{
    if (range_is_empty(range))
        return true;
    if (!storage_fits(file, range))
        return false;
    if (range.end > file->made_end)
        allocator_reach(file, range.end);
    if (has_capacity_limit(file->volume))
        for (int n = 0; n < layout_objects_touched(&file->layout, range); n++) {
            int index = layout_nth_object(&file->layout, range, n);
            set_allocated(&file->objects[index], allocated_after(file, index, range));
        }
    file->name->size = MAX(file->name->size, range.end);
    return true;
}

/* A close-to-open client sends what it holds before it closes or truncates. */
static void drop_unwritten(struct storage_file *file, int object, int64_t size)
{
    drain_truncate(&file->objects[object], size);
    server_truncate(&file->objects[object], size);
    for (struct file_view *view = file->view; view && !file->volume->type->close_to_open;
         view = view->next)
        writeback_truncate(view->streams[object], size);
}

void file_set_size(struct file_name *name, int64_t size)
{
    for (struct storage_file *file = name->first; file && size < name->size; file = file->next) {
        for (int i = 0; i < layout_object_count(&file->layout); i++) {
            int64_t kept = layout_offset_in(&file->layout, i, size);
            set_allocated(&file->objects[i], MIN(file->objects[i].allocated, kept));
            residence_truncate(&file->objects[i], kept);
            drop_unwritten(file, i, kept);
        }
        for (struct file_view *view = file->view; view; view = view->next)
            cache_forget(view, ALL_OBJECTS, (struct range){size, INT64_MAX});
    }
    for (const GSList *link = name->parts; link; link = link->next) {
        const struct storage_file *part = part_at(name, link);
        if (part && part->name->size > size)
            file_set_size(part->name, size);
    }
    name->is_as_borrowed = false;
    if (name->exists && size > name->size)
        allocator_reach(name->first, size);
    name->size = size;
}

void file_remove(struct volume *volume, const char *path)
{
    struct file_name *name = find_name(volume, path);
    if (!name)
        return;
    for (const GSList *link = name->parts; link; link = link->next) {
        const struct storage_file *part = part_at(name, link);
        if (part)
            file_remove(part->volume, part->name->path);
    }
    g_clear_slist(&name->parts, NULL);
    name->whole = NULL;
    name->exists = false;
    if (name->opens == 0)
        file_release(name);
}

void file_release(struct file_name *name)
{
    file_set_size(name, 0);
    for (struct storage_file *file = name->first; file; file = file->next)
        for (struct file_view *view = file->view; view; view = view->next)
            extent_locks_drop_idle(view);
}

GPtrArray *file_paths_at(const struct volume *volume, const char *path)
{
    GPtrArray *paths = g_ptr_array_new();
    const struct storage_file *file = file_find(volume, path);
    if (file) {
        g_ptr_array_add(paths, (char *)file->name->path);
        return paths;
    }
    g_autofree char *prefix = g_strconcat(path, "/", NULL);
    for (GTreeNode *node = g_tree_lower_bound(volume->names, prefix);
         node && g_str_has_prefix(g_tree_node_key(node), prefix); node = g_tree_node_next(node))
        if (((struct file_name *)g_tree_node_value(node))->exists)
            g_ptr_array_add(paths, g_tree_node_key(node));
    return paths;
}

static void rename_one(struct volume *volume, const char *path, const char *new_path)
{
    file_remove(volume, new_path);
    struct file_name *moved = find_name(volume, path), *replaced = find_name(volume, new_path);
    g_tree_remove(volume->names, path);
    enter_name(volume, moved, new_path);
    moved->is_as_borrowed = false;
    if (replaced)
        enter_name(volume, replaced, path);
    for (const GSList *link = moved->parts; link; link = link->next) {
        const struct storage_file *part = part_at(moved, link);
        if (part)
            file_rename(part->volume, part->name->path, new_path);
    }
}

void file_rename(struct volume *volume, const char *path, const char *new_path)
{
    if (g_str_equal(path, new_path))
        return;
    file_remove(volume, new_path);
    g_autoptr(GPtrArray) known = file_paths_at(volume, path);
    for (unsigned i = 0; i < known->len; i++) {
        const char *each = known->pdata[i];
        g_autofree char *renamed = g_strconcat(new_path, each + strlen(path), NULL);
        rename_one(volume, each, renamed);
    }
}
