#include "models/storage/folder_layouts.h"

#include "base/message.h"
#include "base/path.h"
#include "models/storage/layout.h"
#include "models/storage/mount.h"

enum { MOST_FOLDERS_SHOWN = 10 };

struct folder_layout {
    char *name;                     /* the model's path */
    const struct layout_plan *plan; /* NULL after -d */
    bool was_needed;
};

static GPtrArray *users_layouts; /* of struct folder_layout */

static bool needs_lustre(const struct setstripe *request)
{
    return request->is_progressive ||
           (request->parts->len > 0 &&
            g_array_index(request->parts, struct setstripe_part, 0).overstripe);
}

static bool can_follow(const struct filesystem *filesystem, const struct setstripe *request)
{
    const struct fs_type *type = filesystem->type;
    bool can =
        type->striping == STRIPING_PER_FILE && (type->has_lfs_layouts || !needs_lustre(request));
    if (!can)
        message_warn_once("%s no effect on %s, a file system of type %s; see fs.type",
                          type->striping == STRIPING_PER_FILE ? "a layout with -E or -C has"
                                                              : "fs.layouts has",
                          filesystem->mount, type->name);
    return can;
}

/* `folder` is a path of the model, or NULL for the default. */
static bool set_layout(struct filesystem *filesystem, const char *folder,
                       const struct setstripe *request, GPtrArray *added, GError **error)
{
    if (!can_follow(filesystem, request))
        return true;
    const struct layout_plan *plan = NULL, *above = folder ? filesystem->default_plan : NULL;
    if (request->parts->len > 0 && !(plan = layout_plan_new(filesystem, request, above, error)))
        return false;
    filesystem->uses_mdt = filesystem->uses_mdt || (plan && layout_begins_on_mdt(&plan->layout));
    if (!folder) {
        filesystem->default_plan = plan;
        return true;
    }
    if (!filesystem->folder_layouts)
        filesystem->folder_layouts = g_tree_new((GCompareFunc)strcmp);
    g_autofree char *absolute = mount_absolute(folder);
    struct folder_layout *layout = g_tree_lookup(filesystem->folder_layouts, absolute);
    if (!layout) {
        layout = g_new(struct folder_layout, 1);
        *layout = (struct folder_layout){.name = g_strdup(folder)};
        g_tree_insert(filesystem->folder_layouts, g_steal_pointer(&absolute), layout);
    }
    layout->plan = plan;
    if (added)
        g_ptr_array_add(added, layout);
    return true;
}

/* Follows either what the request says of defaults, or what it says of folders. */
static bool follow(const struct setstripe *request, struct filesystem *owner, bool defaults,
                   GPtrArray *added, GError **error)
{
    if (request->paths->len == 0)
        return !defaults || set_layout(owner, NULL, request, added, error);
    for (unsigned i = 0; i < request->paths->len; i++) {
        g_autofree char *folder = mount_path_of_folder(request->paths->pdata[i]);
        struct filesystem *filesystem = mount_filesystem_of(0, folder);
        bool is_root = g_str_equal(folder, filesystem->mount);
        if (is_root == defaults &&
            !set_layout(filesystem, is_root ? NULL : folder, request, added, error))
            return error_prefix(error, "%s: ", (char *)request->paths->pdata[i]);
    }
    return true;
}

static bool read_list(const char *text, struct filesystem *owner, GPtrArray *added, GError **error)
{
    g_autoptr(GPtrArray) requests = setstripe_parse_list(text, error);
    /* Folders inherit from the defaults, so those come first. */
    for (unsigned i = 0; requests && i < 2 * requests->len; i++)
        if (!follow(requests->pdata[i % requests->len], owner, i < requests->len, added, error))
            return error_prefix(error, "fs.layouts: ");
    return requests || error_prefix(error, "fs.layouts: ");
}

bool folder_layouts_read(const char *text, struct filesystem *owner, GError **error)
{
    return read_list(text, owner, NULL, error);
}

bool folder_layouts_read_users(const char *text, struct filesystem *owner, GError **error)
{
    users_layouts = g_ptr_array_new();
    return read_list(text, owner, users_layouts, error);
}

void storage_warn_of_stray_layouts(void)
{
    for (unsigned i = 0; i < users_layouts->len; i++) {
        const struct folder_layout *layout = users_layouts->pdata[i];
        g_autofree char *absolute = mount_absolute(layout->name);
        if (!layout->was_needed && !g_file_test(absolute, G_FILE_TEST_EXISTS))
            message_warn_once("fs.layouts has no effect on \"%s\": there is no such folder",
                              layout->name);
    }
}

/* Whether the model's `folder` is the start folder, or may hand its layout down to that. */
static bool holds_start(const char *folder)
{
    g_autofree char *absolute = mount_absolute(folder), *start = mount_absolute(".");
    const struct filesystem *filesystem = mount_filesystem_of(0, folder);
    return path_below(absolute, start) && filesystem == mount_filesystem_of(0, ".") &&
           !g_str_equal(folder, filesystem->mount);
}

/* A trace names files from the start folder, so that must have its layout under its own name. */
char *storage_portable_layouts(const char *text)
{
    g_autoptr(GPtrArray) requests = setstripe_parse_list(text, NULL);
    struct setstripe *nearest = NULL;
    size_t longest = 0;
    for (unsigned i = 0; i < requests->len; i++) {
        struct setstripe *request = requests->pdata[i];
        for (unsigned k = 0; k < request->paths->len; k++) {
            g_autofree char *written = request->paths->pdata[k];
            char *folder = request->paths->pdata[k] = mount_path_of_folder(written);
            size_t length = g_str_equal(folder, ".") ? SIZE_MAX : strlen(folder);
            if (length >= longest && holds_start(folder)) {
                nearest = request;
                longest = length;
            }
        }
    }
    if (nearest && longest < SIZE_MAX)
        g_ptr_array_add(nearest->paths, g_strdup("."));
    GString *portable = g_string_new(NULL);
    for (unsigned i = 0; i < requests->len; i++)
        setstripe_append(portable, requests->pdata[i]);
    return g_string_free(portable, FALSE);
}

static const struct layout_plan *plan_of_nearest_folder(GTree *layouts, const char *path)
{
    g_autofree char *folder = mount_absolute(path);
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder, '/')) {
        *end = '\0';
        struct folder_layout *layout = g_tree_lookup(layouts, *folder ? folder : "/");
        if (layout) {
            layout->was_needed = true;
            return layout->plan;
        }
    }
    return NULL;
}

static const struct layout_plan *inherited_plan(struct filesystem *filesystem, const char *path)
{
    const struct layout_plan *plan = filesystem->folder_layouts
                                         ? plan_of_nearest_folder(filesystem->folder_layouts, path)
                                         : NULL;
    if (plan || filesystem->default_plan)
        return plan ? plan : filesystem->default_plan;
    if (!filesystem->settings_plan)
        filesystem->settings_plan = layout_plan_plain(filesystem, NULL);
    return filesystem->settings_plan;
}

const struct layout_plan *folder_layouts_choose(struct filesystem *filesystem, const char *path,
                                                const struct storage_open *how)
{
    const struct fs_type *type = filesystem->type;
    bool has_a_say = how && how->create && type->striping == STRIPING_PER_FILE;
    if (has_a_say && (how->stripe_size > 0 || how->stripe_count != 0) &&
        filesystem_takes_stripe_size(filesystem, how->stripe_size))
        return layout_plan_plain(filesystem, how);
    const struct layout_plan *plan = inherited_plan(filesystem, path);
    /* Each append would have to lock every object. */
    if (has_a_say && how->append && type->has_lfs_layouts &&
        (plan->layout.components || plan->layout.stripe_count > 1))
        return layout_plan_plain(filesystem,
                                 &(struct storage_open){.stripe_count = 1, .append = true});
    return plan;
}

void folder_layouts_describe(GString *text, const struct filesystem *filesystem)
{
    GTree *layouts = filesystem->folder_layouts;
    GTreeNode *node = layouts ? g_tree_node_first(layouts) : NULL;
    for (int shown = 0; node && shown < MOST_FOLDERS_SHOWN;
         shown++, node = g_tree_node_next(node)) {
        const struct folder_layout *layout = g_tree_node_value(node);
        g_string_append_printf(text, "    files in %s have %s\n", layout->name,
                               layout->plan ? layout->plan->text : "the default layout");
    }
    if (node)
        g_string_append_printf(text, "    and %d more folders have layouts\n",
                               g_tree_nnodes(layouts) - MOST_FOLDERS_SHOWN);
}
