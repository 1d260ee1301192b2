#include "overlay/tree/viewpoint.h"

#include "base/path.h"

struct viewpoint_mount {
    char *folder;
    struct layer *layer;
};

struct viewpoint {
    GArray *mounts;
};

struct viewpoint *viewpoint_new(struct layer *layer)
{
    struct viewpoint *viewpoint = g_new(struct viewpoint, 1);
    viewpoint->mounts = g_array_new(FALSE, FALSE, sizeof(struct viewpoint_mount));
    viewpoint_mount(viewpoint, "/", layer);
    return viewpoint;
}

void viewpoint_mount(struct viewpoint *viewpoint, const char *folder, struct layer *layer)
{
    g_array_append_vals(viewpoint->mounts, &(struct viewpoint_mount){g_strdup(folder), layer}, 1);
}

static const struct viewpoint_mount *mount_at(const struct viewpoint *viewpoint, unsigned index)
{
    return &g_array_index(viewpoint->mounts, struct viewpoint_mount, index);
}

bool viewpoint_is_kernels(const char *path)
{
    return path_below("/proc", path) || path_below("/sys", path);
}

struct layer *viewpoint_layer(const struct viewpoint *viewpoint, const char *path)
{
    if (viewpoint_is_kernels(path))
        return NULL;
    const struct viewpoint_mount *best = mount_at(viewpoint, 0);
    for (unsigned i = 1; i < viewpoint->mounts->len; i++) {
        const struct viewpoint_mount *mount = mount_at(viewpoint, i);
        if (path_below(mount->folder, path) && strlen(mount->folder) >= strlen(best->folder))
            best = mount;
    }
    return best->layer;
}

const struct position *viewpoint_position(const struct viewpoint *viewpoint, const char *original)
{
    const struct position *shared = NULL;
    for (unsigned i = 0; i < viewpoint->mounts->len; i++)
        for (struct layer *layer = mount_at(viewpoint, i)->layer; layer; layer = layer->below) {
            const struct position *position = g_hash_table_lookup(layer->positions, original);
            if (position && layer->node)
                return position;
            shared = position ? position : shared;
        }
    return shared;
}

char *viewpoint_path(const struct viewpoint *viewpoint, const char *original, bool *removed)
{
    g_autofree char *at = g_strdup(original);
    GString *path = g_string_new(NULL);
    bool gone = false;
    while (strchr(at, '/') && !g_str_equal(at, "/") && path->len < PATH_MAX) {
        const struct position *position = viewpoint_position(viewpoint, at);
        gone |= position && position->removed;
        g_string_prepend(path, position ? position->name : strrchr(at, '/') + 1);
        g_string_prepend_c(path, '/');
        char *folder = position ? g_strdup(position->folder) : g_path_get_dirname(at);
        g_free(at);
        at = folder;
    }
    if (removed)
        *removed = gone;
    return g_string_free(path->len ? path : g_string_assign(path, "/"), FALSE);
}
