/* farside lfs setstripe|getstripe: what `lfs` stands for in a script that `farside run` starts. */
#include "cli/command.h"

#include "base/child.h"
#include "base/message.h"
#include "base/path.h"
#include "base/prefix.h"
#include "launch/lfs.h"
#include "models/storage/setstripe.h"
#include "models/storage/storage.h"
#include "sim/script_layouts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct storage_layout *layout_at(const char *path, GError **error)
{
    const struct storage_layout *layout = storage_layout_at(path);
    if (!layout)
        error_set(error, "%s is not on one of the platform's Lustre file systems", path);
    return layout;
}

static bool resolve_paths(GPtrArray *paths, GError **error)
{
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *given = paths->pdata[i];
        paths->pdata[i] = path_resolve(AT_FDCWD, given, true);
        if (!paths->pdata[i])
            return error_set(error, "%s: %s", given, g_strerror(errno));
    }
    return paths->len > 0 || error_set(error, "name a folder or a new file");
}

/* A name that is no folder's becomes an empty file. */
static bool check_path(const char *path, bool may_create, GError **error)
{
    if (!layout_at(path, error))
        return false;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    if (!may_create)
        return error_set(error, "%s is not a folder", path);
    return !g_file_test(path, G_FILE_TEST_EXISTS) ||
           error_set(error, "%s: the file has a layout already", path);
}

static bool create_unless_folder(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    return (file >= 0 && close(file) == 0) || error_set(error, "%s: %s", path, g_strerror(errno));
}

static bool set_stripe(char **words, GError **error)
{
    g_autoptr(setstripe) request = setstripe_parse(words, error);
    if (!request || !resolve_paths(request->paths, error))
        return false;
    /* With no option, lfs gives the defaults. */
    if (request->options->len == 0)
        g_ptr_array_add(request->options, g_strdup("-c0"));
    g_autoptr(GString) entry = g_string_new(NULL);
    setstripe_append(entry, request);
    if (!lfs_set_up_storage(entry->str, error))
        return false;
    for (unsigned i = 0; i < request->paths->len; i++)
        if (!check_path(request->paths->pdata[i], request->parts->len > 0, error))
            return false;
    /* The model lays a file out as it is created, so the layout comes first. */
    bool done = lfs_note(entry->str, error);
    for (unsigned i = 0; done && i < request->paths->len; i++)
        done = create_unless_folder(request->paths->pdata[i], error);
    return done;
}

static void put_stripes(GString *text, int count, int64_t size, bool on_mdt)
{
    g_string_append_printf(text, "stripe_count: %d stripe_size: %" PRId64 " pattern: %s\n",
                           on_mdt ? 0 : count, size, on_mdt ? "mdt" : "raid0");
}

static void put_layout(GString *text, const struct storage_layout *layout)
{
    if (!layout->components)
        put_stripes(text, layout->stripe_count, layout->stripe_size, false);
    for (const struct layout_component *each = layout->components; each;
         each = component_is_last(each) ? NULL : each + 1) {
        g_string_append_printf(text, "start: %" PRId64 " end: ", each->begin);
        if (component_is_last(each))
            g_string_append(text, "EOF ");
        else
            g_string_append_printf(text, "%" PRId64 " ", each->end);
        put_stripes(text, each->stripe_count, each->stripe_size, each->on_mdt);
    }
}

static bool get_stripe(char **given, GError **error)
{
    gboolean count = FALSE, size = FALSE, folder_only = FALSE;
    const GOptionEntry entries[] = {
        {"stripe-count", 'c', 0, G_OPTION_ARG_NONE, &count, NULL, NULL},
        {"stripe-size", 'S', 0, G_OPTION_ARG_NONE, &size, NULL, NULL},
        {"directory", 'd', 0, G_OPTION_ARG_NONE, &folder_only, NULL, NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser = g_option_context_new("PATH...");
    g_option_context_add_main_entries(parser, entries, NULL);
    g_auto(GStrv) words = g_strdupv(given);
    if (!g_option_context_parse_strv(parser, &words, error) || !lfs_set_up_storage("", error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **path = words + 1; *path; path++) {
        if (access(*path, F_OK) != 0)
            return error_set(error, "%s: %s", *path, g_strerror(errno));
        const struct storage_layout *layout = layout_at(*path, error);
        if (!layout)
            return false;
        if (!g_file_test(*path, G_FILE_TEST_IS_DIR))
            message_warn_once("lfs getstripe does not know of a layout that hints gave a file");
        if (count == size) {
            g_string_append_printf(text, "%s\n", *path);
            put_layout(text, layout);
        } else {
            g_string_append_printf(text, "%" PRId64 "\n",
                                   count ? layout->stripe_count : layout->stripe_size);
        }
    }
    return words[1] ? command_print(text->str, error) : error_set(error, "name a folder or a file");
}

/* The host may have a Lustre of its own. */
static bool pass_on(char **words, GError **error)
{
    g_autofree char *own = prefix_path(SCRIPT_LAYOUTS_FOLDER);
    child_drop_path("PATH", own);
    execvp("lfs", words);
    return error_set(error, "only setstripe and getstripe are modelled");
}

int command_lfs(int argc, char **argv)
{
    g_autoptr(GOptionContext) parser = command_parser(
        "lfs", "setstripe|getstripe [OPTIONS] PATH...",
        "farside run -n 64 --set fs.type=lustre sh -c 'farside lfs setstripe -c 8 . && ./app'",
        true);
    if (!command_parse(parser, &argc, &argv))
        return EXIT_USAGE;
    if (argc < 2 || !lfs_is_offered())
        return command_usage_error(
            "lfs setstripe and lfs getstripe are for a script that farside run "
            "starts on a platform with Lustre; elsewhere, use --set fs.layouts");
    argv[argc] = NULL;
    g_autoptr(GError) error = NULL;
    if (g_str_equal(argv[1], "setstripe")   ? set_stripe(argv + 2, &error)
        : g_str_equal(argv[1], "getstripe") ? get_stripe(argv + 1, &error)
                                            : pass_on(argv, &error))
        return EXIT_SUCCESS;
    error_prefix(&error, "lfs %s: ", argv[1]);
    return command_fail(error);
}
