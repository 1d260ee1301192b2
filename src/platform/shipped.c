/* The platforms that come with Farside. */
#include "platform/document.h"
#include "platform/platform.h"

#include "base/prefix.h"

#define SHIPPED_FOLDER FARSIDE_DATA_DIR "/platforms"

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char **platform_shipped_names(void)
{
    g_autofree char *path = prefix_path(SHIPPED_FOLDER);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (const char *file; folder && (file = g_dir_read_name(folder));)
        if (g_str_has_suffix(file, ".xml"))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(".xml")));
    g_ptr_array_sort(names, by_name);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

char *platform_find_file(const char *name, GError **error)
{
    bool exists = g_file_test(name, G_FILE_TEST_EXISTS);
    if (strchr(name, '/') || (exists && !g_file_test(name, G_FILE_TEST_IS_DIR)))
        return g_strdup(name);
    g_autofree char *relative =
        g_strconcat(SHIPPED_FOLDER "/", name, g_str_has_suffix(name, ".xml") ? NULL : ".xml", NULL);
    g_autofree char *shipped = prefix_path(relative);
    if (g_file_test(shipped, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&shipped);
    g_auto(GStrv) names = platform_shipped_names();
    g_autofree char *nearest = suggestion_for(name, (const char *const *)names);
    error_set(error,
              "cannot find the platform %s: there is no such file, nor a shipped platform "
              "of that name%s",
              name, *nearest ? nearest : "; `farside platform list` names those");
    return NULL;
}
