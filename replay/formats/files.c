#include "replay/formats/files.h"

#include <string.h>

char *export_ti_folder(const char *path)
{
    return g_strconcat(path, "_files", NULL);
}

char *export_otf2_stem(const char *path)
{
    return g_str_has_suffix(path, ".otf2") ? g_strndup(path, strlen(path) - strlen(".otf2"))
                                           : g_build_filename(path, "traces", NULL);
}

static void add_ti_files(const char *path, GPtrArray *files)
{
    g_autofree char *folder = export_ti_folder(path);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_pattern_match_simple("rank-*.txt", name))
            g_ptr_array_add(files, g_build_filename(folder, name, NULL));
}

char **export_files(const char *format, const char *path)
{
    GPtrArray *files = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    if (g_str_equal(format, "otf2")) {
        /* The archive's folder of events is never one that exists. */
        g_autofree char *stem = export_otf2_stem(path);
        g_ptr_array_add(files, g_strconcat(stem, ".otf2", NULL));
        g_ptr_array_add(files, g_strconcat(stem, ".def", NULL));
    } else {
        g_ptr_array_add(files, g_strdup(path));
    }
    if (g_str_equal(format, "ti"))
        add_ti_files(path, files);
    return (char **)g_ptr_array_free(files, FALSE);
}
