#include "overlay/tree/layer.h"

#include "overlay/stamps.h"
#include "overlay/tree/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static GHashTable *originals; /* of all layers' copies */

void layer_file_clear(struct layer_file *file)
{
    g_clear_pointer(&file->original, g_free);
    g_clear_pointer(&file->current, g_free);
}

const char *layer_file_host(const struct layer_file *file)
{
    return S_ISDIR(file->status.st_mode) ? file->original : file->current;
}

unsigned inode_hash(const void *inode)
{
    return g_int64_hash(&((const struct inode *)inode)->number);
}

gboolean inode_equal(const void *one, const void *other)
{
    const struct inode *a = one, *b = other;
    return a->device == b->device && a->number == b->number;
}

static GHashTable *new_table_of_paths(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

static void free_position(void *arg)
{
    struct position *position = arg;
    g_free(position->folder);
    g_free(position->name);
    g_free(position);
}

struct layer *layer_new(struct layer *below, const char *node)
{
    static int count;
    if (!originals)
        originals = new_table_of_paths(g_free);
    struct layer layer = {below,
                          SCRATCH_NO_LAYER + ++count,
                          g_strdup(node),
                          INT_MAX,
                          new_table_of_paths((GDestroyNotify)g_hash_table_unref),
                          new_table_of_paths(free_position),
                          g_hash_table_new(inode_hash, inode_equal)};
    return g_memdup2(&layer, sizeof layer);
}

bool layer_sees(const struct layer *layer, const struct layer *other)
{
    return layer && (layer == other || layer_sees(layer->below, other));
}

bool layer_owns(const struct layer *layer, const char *host)
{
    return layer && scratch_owner(host) == layer->number;
}

const char *layer_original_of(const char *host)
{
    const char *original = originals ? g_hash_table_lookup(originals, host) : NULL;
    return original ? original : host;
}

static void apply_shadows(const struct layer *layer, struct layer_file *file)
{
    if (!layer)
        return;
    apply_shadows(layer->below, file);
    file->below = (struct inode){file->status.st_dev, file->status.st_ino};
    const struct shadow *shadow = g_hash_table_lookup(layer->shadows, &file->below);
    if (!shadow)
        return;
    struct stat copy;
    if (shadow->copy && lstat(shadow->copy, &copy) == 0) {
        g_free(file->current);
        file->current = g_strdup(shadow->copy);
        file->status = copy;
    }
    file->changed = true;
    file->status.st_nlink = shadow->names;
    if (S_ISDIR(file->status.st_mode)) {
        file->status.st_dev = file->below.device;
        file->status.st_ino = file->below.number;
    }
}

int layer_load(const struct layer *layer, const char *original, struct layer_file *file)
{
    *file = (struct layer_file){.changed = scratch_owner(original) >= 0};
    int error = lstat(original, &file->status) == 0 ? 0 : errno;
    if (layer && !file->changed)
        stamps_note(STAMP_FOUND, original, error ? NULL : &file->status);
    if (error)
        return error;
    file->original = g_strdup(original);
    file->current = g_strdup(original);
    /* One link tells a program that a folder's links do not count its subfolders. */
    if (file->changed && S_ISDIR(file->status.st_mode))
        file->status.st_nlink = 1;
    apply_shadows(layer, file);
    return 0;
}

int layer_find(const struct layer *layer, const char *folder, const char *name,
               struct layer_file *file)
{
    for (const struct layer *each = layer; each; each = each->below) {
        GHashTable *names = g_hash_table_lookup(each->folders, folder);
        void *original;
        if (!names || !g_hash_table_lookup_extended(names, name, NULL, &original))
            continue;
        *file = (struct layer_file){0};
        int error = original ? layer_load(layer, original, file) : ENOENT;
        file->changed = true;
        return error;
    }
    g_autofree char *original = g_build_filename(folder, name, NULL);
    return layer_load(layer, original, file);
}

static void add_entry(GHashTable *entries, const char *name, struct layer_entry entry)
{
    g_hash_table_replace(entries, g_strdup(name), g_memdup2(&entry, sizeof entry));
}

static GHashTable *list_host(const char *folder)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return NULL;
    GHashTable *entries = new_table_of_paths(g_free);
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            add_entry(entries, entry->d_name, (struct layer_entry){entry->d_ino, entry->d_type});
    closedir(stream);
    return entries;
}

GHashTable *layer_list(const struct layer *layer, const char *folder)
{
    GHashTable *entries = layer ? layer_list(layer->below, folder) : list_host(folder);
    GHashTable *names = layer && entries ? g_hash_table_lookup(layer->folders, folder) : NULL;
    if (!names)
        return entries;
    GHashTableIter each;
    g_hash_table_iter_init(&each, names);
    for (void *name, *original; g_hash_table_iter_next(&each, &name, &original);) {
        g_auto(layer_file) file = {0};
        if (original && layer_load(layer, original, &file) == 0)
            add_entry(entries, name,
                      (struct layer_entry){file.status.st_ino, IFTODT(file.status.st_mode)});
        else
            g_hash_table_remove(entries, name);
    }
    return entries;
}

int layer_may_change(const struct layer *layer, const char *folder, const struct layer_file *old)
{
    const struct position *position = g_hash_table_lookup(layer->positions, folder);
    g_auto(layer_file) file = {0};
    int error = position && position->removed ? ENOENT : layer_load(layer, folder, &file);
    if (error || access(file.current, W_OK | X_OK) != 0)
        return error ? error : errno;
    struct stat first;
    uid_t user = geteuid();
    bool guarded = old && old->original && old->status.st_uid != user && user != 0 &&
                   file.status.st_mode & S_ISVTX && lstat(folder, &first) == 0 &&
                   first.st_uid != user;
    return guarded ? EPERM : 0;
}

static struct shadow *shadow_of(struct layer *layer, const struct layer_file *file)
{
    struct shadow *shadow = g_hash_table_lookup(layer->shadows, &file->below);
    if (!shadow) {
        shadow = g_new(struct shadow, 1);
        *shadow = (struct shadow){file->below, g_strdup(file->original), NULL,
                                  S_ISDIR(file->status.st_mode) ? 1 : file->status.st_nlink,
                                  file->status};
        g_hash_table_add(layer->shadows, shadow);
    }
    return shadow;
}

/* The copy has as many names as the file, so that fstat tells the same. */
static void link_copy(const struct shadow *shadow, nlink_t number, bool wanted)
{
    if (!shadow->copy)
        return;
    g_autofree char *name =
        number > 1 ? g_strdup_printf("%s.%lu", shadow->copy, number) : g_strdup(shadow->copy);
    G_GNUC_UNUSED int result = wanted ? link(shadow->copy, name) : unlink(name);
}

int layer_copy(struct layer *layer, struct layer_file *file, bool with_data)
{
    if (layer_owns(layer, file->current))
        return 0;
    g_autofree char *copy = scratch_new_path(layer->number);
    int error = copy ? scratch_copy(file->current, copy, with_data) : errno;
    if (error)
        return error;
    struct shadow *shadow = shadow_of(layer, file);
    shadow->copy = g_strdup(copy);
    shadow->copied = file->status;
    for (nlink_t number = 2; number <= shadow->names; number++)
        link_copy(shadow, number, true);
    g_hash_table_insert(originals, g_strdup(copy), g_strdup(file->original));
    g_free(file->current);
    file->current = g_steal_pointer(&copy);
    file->changed = true;
    return 0;
}

/* Build tools and Python's imports go by a folder's time. */
static void touch_folder(struct layer *layer, const char *folder)
{
    g_auto(layer_file) file = {0};
    if (layer_load(layer, folder, &file) == 0 && layer_copy(layer, &file, false) == 0)
        utimensat(AT_FDCWD, file.current, NULL, 0);
}

static void set_position(struct layer *layer, const char *original, const char *folder,
                         const char *name, bool removed)
{
    struct position position = {g_strdup(folder), g_strdup(name), removed};
    g_hash_table_replace(layer->positions, g_strdup(original),
                         g_memdup2(&position, sizeof position));
}

/* A file that is being renamed has its new position already. */
static void leave_position(struct layer *layer, const char *folder, const char *name)
{
    g_auto(layer_file) old = {0};
    if (layer_find(layer, folder, name, &old) != 0)
        return;
    const struct position *position = g_hash_table_lookup(layer->positions, old.original);
    if (!position || (g_str_equal(position->folder, folder) && g_str_equal(position->name, name)))
        set_position(layer, old.original, folder, name, true);
}

void layer_name(struct layer *layer, const char *folder, const char *name, const char *original)
{
    leave_position(layer, folder, name);
    GHashTable *names = g_hash_table_lookup(layer->folders, folder);
    if (!names)
        g_hash_table_insert(layer->folders, g_strdup(folder), names = new_table_of_paths(g_free));
    g_auto(layer_file) covered = {0};
    if (original || layer_find(layer->below, folder, name, &covered) == 0)
        g_hash_table_replace(names, g_strdup(name), g_strdup(original));
    else
        g_hash_table_remove(names, name);
    if (original)
        set_position(layer, original, folder, name, false);
    touch_folder(layer, folder);
}

void layer_drop(struct layer *layer, const struct layer_file *file)
{
    /* A process may still be in a folder, and leave it by "..". */
    if (S_ISDIR(file->status.st_mode))
        return;
    if (layer_owns(layer, file->original)) {
        unlink(file->original);
        g_hash_table_remove(layer->positions, file->original);
        return;
    }
    struct shadow *shadow = shadow_of(layer, file);
    if (shadow->names > 0)
        link_copy(shadow, shadow->names--, false);
    if (shadow->names == 0)
        g_clear_pointer(&shadow->copy, g_free);
}

int layer_link(struct layer *layer, const struct layer_file *file, char **original)
{
    if (layer_owns(layer, file->original)) {
        *original = scratch_new_path(layer->number);
        scratch_set_first_loss(*original, scratch_first_loss(file->original));
        return link(file->original, *original) == 0 ? 0 : errno;
    }
    struct shadow *shadow = shadow_of(layer, file);
    link_copy(shadow, ++shadow->names, true);
    *original = g_strdup(file->original);
    return 0;
}
