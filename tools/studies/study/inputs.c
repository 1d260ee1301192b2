#include "studies/study/inputs.h"

#include "base/path.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The part of a word that may be a path: all of it, or the value of "--option=value". */
static const char *path_in(const char *word)
{
    return g_str_has_prefix(word, "--") && strchr(word, '=') ? strchr(word, '=') + 1 : word;
}

char **inputs_of_command(char **given, char **words)
{
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();
    g_strv_builder_addv(inputs, (const char **)given);
    for (; *words; words++) {
        const char *path = path_in(*words);
        if (g_str_has_prefix(path, "../")) {
            g_autofree char *word = *words, *full = path_anchor(path, NULL);
            *words = g_strdup_printf("%.*s%s", (int)(path - word), word, full);
        } else if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_strv_builder_add(inputs, path);
        }
    }
    return g_strv_builder_end(inputs);
}

/* A symbolic link may lead to what is not given, so it comes to lead there absolutely. */
static bool bring(const char *from, const char *to, GError **error)
{
    g_autofree char *target =
        g_file_test(from, G_FILE_TEST_IS_SYMLINK) ? realpath(from, NULL) : NULL;
    g_autoptr(GDir) folder = target ? NULL : g_dir_open(from, 0, NULL);
    int result = target   ? symlink(target, to)
                 : folder ? g_mkdir_with_parents(to, 0777)
                          : link(from, to);
    if (result != 0 && errno != EEXIST)
        return error_set(error, "cannot give the run %s: %s", from, g_strerror(errno));
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *copy = g_build_filename(to, name, NULL);
        if (!bring(source, copy, error))
            return false;
    }
    return true;
}

bool inputs_bring(const char *origin, char **inputs, GError **error)
{
    for (; *inputs; inputs++) {
        g_autofree char *from = g_canonicalize_filename(*inputs, origin);
        const char *inside = path_below(origin, from);
        g_autofree char *to = inside ? g_build_filename(".", inside, NULL) : NULL;
        g_autofree char *parent = to ? g_path_get_dirname(to) : NULL;
        if (to && g_mkdir_with_parents(parent, 0777) != 0)
            return error_set(error, "cannot give the run %s: %s", from, g_strerror(errno));
        if (to && !bring(from, to, error))
            return false;
    }
    return true;
}
