#include "models/storage/file.h"

#include "event/storage.h"
#include "models/storage/cache.h"
#include "models/storage/extent_lock.h"
#include "models/storage/residence.h"

/* A removed file's records stay, for the next file of that path. */
static GHashTable *names;

static struct file_name *find_name(const char *path)
{
    if (!names)
        names = g_hash_table_new(g_str_hash, g_str_equal);
    return g_hash_table_lookup(names, path);
}

static void enter_name(struct file_name *name, const char *path)
{
    name->path = g_intern_string(path);
    g_hash_table_replace(names, (char *)name->path, name);
}

static struct storage_layout choose_layout(const struct volume *volume,
                                           const struct storage_open *how)
{
    struct storage_layout layout = {volume->type->name, 0, (int)volume->settings->fs_stripe_count};
    if (volume->type->striping != STRIPING_NONE)
        layout.stripe_size = volume->settings->fs_stripe_size;
    if (volume->type->striping != STRIPING_PER_FILE || !how->create)
        return layout;
    if (how->stripe_size > 0)
        layout.stripe_size = how->stripe_size;
    if (how->stripe_count != 0)
        layout.stripe_count = how->stripe_count < 0 ? volume->target_count
                                                    : MIN(how->stripe_count, volume->target_count);
    return layout;
}

static void set_allocated(struct file_object *object, int64_t bytes)
{
    object->device->used += bytes - object->allocated;
    object->allocated = bytes;
}

static void add_to_name(struct storage_file *file)
{
    struct file_name *name = file->name;
    if (name->first && !name->files) {
        name->files = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(name->files, name->first->volume, name->first);
    }
    if (name->files)
        g_hash_table_insert(name->files, file->volume, file);
    file->next = name->first;
    name->first = file;
}

static struct storage_file *lay_out(struct volume *volume, struct file_name *name,
                                    struct storage_layout layout)
{
    struct storage_file *file = g_new(struct storage_file, 1);
    *file = (struct storage_file){.name = name, .volume = volume, .layout = layout};
    file->objects = g_new0(struct file_object, (size_t)layout.stripe_count);
    int first = volume->next_target;
    for (int i = 0; i < layout.stripe_count; i++) {
        file->objects[i].device = &volume->targets[(first + i) % volume->target_count];
        residence_begin(&file->objects[i], layout_offset_in(&layout, i, name->size));
    }
    /* Files on all the targets would otherwise all begin on the same one. */
    int step = layout.stripe_count == volume->target_count ? 1 : layout.stripe_count;
    volume->next_target = (first + step) % volume->target_count;
    add_to_name(file);
    file_layout_event_emit(&(struct file_layout_event){name->path, volume->filesystem->mount,
                                                       layout.type, layout.stripe_size,
                                                       layout.stripe_count});
    return file;
}

static struct storage_file *find_file(const struct file_name *name, const struct volume *volume)
{
    if (name->files)
        return g_hash_table_lookup(name->files, volume);
    return name->first && name->first->volume == volume ? name->first : NULL;
}

struct storage_file *file_get(struct volume *volume, const char *path,
                              const struct storage_open *how)
{
    struct file_name *name = find_name(path);
    /* Whoever has a removed file open keeps it apart from a new one of the same path. */
    if (!name || (!name->exists && name->opens > 0))
        enter_name(name = g_new0(struct file_name, 1), path);
    bool is_new = how->create || !name->exists;
    if (is_new)
        file_set_size(name, how->create ? 0 : how->size);
    name->exists = true;

    struct storage_file *file = find_file(name, volume);
    struct storage_layout layout = choose_layout(volume, how);
    if (!file || (is_new && (layout.stripe_size != file->layout.stripe_size ||
                             layout.stripe_count != file->layout.stripe_count)))
        file = lay_out(volume, name, layout);
    else
        for (int i = 0; is_new && i < layout.stripe_count; i++)
            residence_begin(&file->objects[i], layout_offset_in(&layout, i, name->size));
    for (int i = 0; is_new && i < layout.stripe_count; i++)
        set_allocated(&file->objects[i], layout_offset_in(&layout, i, name->size));
    return file;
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
    if (has_capacity_limit(file->volume))
        for (int n = 0; n < layout_objects_touched(&file->layout, range); n++) {
            int index = layout_nth_object(&file->layout, range, n);
            set_allocated(&file->objects[index], allocated_after(file, index, range));
        }
    file->name->size = MAX(file->name->size, range.end);
    return true;
}

void file_set_size(struct file_name *name, int64_t size)
{
    for (struct storage_file *file = name->first; file && size < name->size; file = file->next) {
        for (int i = 0; i < file->layout.stripe_count; i++) {
            int64_t kept = layout_offset_in(&file->layout, i, size);
            set_allocated(&file->objects[i], MIN(file->objects[i].allocated, kept));
            residence_truncate(&file->objects[i], kept);
        }
        for (struct file_view *view = file->view; view; view = view->next)
            cache_forget(view, ALL_OBJECTS, (struct range){size, INT64_MAX});
    }
    name->size = size;
}

void file_remove(const char *path)
{
    struct file_name *name = find_name(path);
    if (!name)
        return;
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

GPtrArray *file_paths_at(const char *path)
{
    GPtrArray *paths = g_ptr_array_new();
    const struct file_name *file = find_name(path);
    if (file && file->exists) {
        g_ptr_array_add(paths, (char *)file->path);
        return paths;
    }
    g_autofree char *prefix = g_strconcat(path, "/", NULL);
    g_autoptr(GList) all = g_hash_table_get_values(names);
    for (const GList *link = all; link; link = link->next) {
        const struct file_name *name = link->data;
        if (name->exists && g_str_has_prefix(name->path, prefix))
            g_ptr_array_add(paths, (char *)name->path);
    }
    return paths;
}

void file_rename(const char *path, const char *new_path)
{
    if (g_str_equal(path, new_path))
        return;
    file_remove(new_path);
    struct file_name *moved = find_name(path), *replaced = find_name(new_path);
    if (!moved)
        return;
    g_hash_table_remove(names, path);
    enter_name(moved, new_path);
    if (replaced)
        enter_name(replaced, path);
}
