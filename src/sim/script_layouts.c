#include "sim/script_layouts.h"

#include "base/message.h"
#include "models/storage/folder_layouts.h"
#include "models/storage/setstripe.h"

/* The platform's own value is about to count as the user's, whose stripes replace its default. */
static bool is_replaced(const struct setstripe *request, const struct settings *settings)
{
    return request->paths->len == 0 &&
           settings->origin[SETTING_ID_fs_layouts] != SETTING_FROM_USER &&
           (settings->origin[SETTING_ID_fs_stripe_count] == SETTING_FROM_USER ||
            settings->origin[SETTING_ID_fs_stripe_size] == SETTING_FROM_USER);
}

bool script_layouts_apply(const char *layouts, struct settings *settings, GError **error)
{
    if (!layouts || !*layouts)
        return true;
    g_autoptr(GPtrArray) earlier = setstripe_parse_list(settings->fs_layouts, error);
    if (!earlier)
        return error_prefix(error, "fs.layouts: ");
    g_autoptr(GString) all = g_string_new(NULL);
    for (unsigned i = 0; i < earlier->len; i++)
        if (!is_replaced(earlier->pdata[i], settings))
            setstripe_append(all, earlier->pdata[i]);
    g_string_append(all, layouts);
    return settings_set(settings, "fs.layouts", all->str, SETTING_FROM_USER, error);
}

void script_layouts_catch_up(const char *path)
{
    static size_t followed;
    g_autofree char *layouts = NULL;
    g_autoptr(GError) error = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &layouts, &size, &error) ||
        (size > followed && !folder_layouts_read(layouts + followed, NULL, &error)))
        message_fatal("%s", error->message);
    followed = size;
}
