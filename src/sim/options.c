#include "sim/options.h"

#include "base/path.h"
#include "base/shell.h"

#include <stddef.h>
#include <stdint.h>

#define OPTION(name, letter, kind, field, help, value) \
    { \
        name, letter, 0, G_OPTION_ARG_##kind, (void *)offsetof(struct sim_options, field), help, \
            value \
    }

/* Text is taken as file names are, so that GLib leaves its bytes alone in any locale. */
static const GOptionEntry table[] = {
    OPTION("ranks", 'n', INT, ranks, "The number of ranks", "N"),
    OPTION("ranks-per-node", 0, INT, ranks_per_node, "Ranks on each node; by default one per core",
           "K"),
    OPTION("hostfile", 0, FILENAME, hostfile, "Place ranks on these hosts", "FILE"),
    OPTION("platform", 0, FILENAME, platform, "A shipped platform or an XML file", "NAME|FILE"),
    OPTION("set", 0, FILENAME_ARRAY, sets, "A setting, or ID:ATTRIBUTE=VALUE to edit the XML",
           "KEY=VALUE"),
    OPTION("hint", 0, FILENAME_ARRAY, hints, "An MPI-IO hint for every file", "KEY=VALUE"),
    OPTION("check", 0, NONE, check, "Also look for races and other costly-to-find errors", NULL),
    OPTION("trace", 0, FILENAME, trace, "Write a trace", "FILE"),
    OPTION("report", 0, FILENAME, report, "Write a report", "FILE.html"),
    OPTION("summary", 0, FILENAME, summary, "Write every figure", "FILE.json"),
    OPTION("accesses", 0, FILENAME, accesses, "List each file system call", "FILE.csv"),
    OPTION("quiet", 'q', NONE, quiet, "Print no progress and no closing summary", NULL),
    OPTION("show-placement", 0, NONE, show_placement, "Print each rank's host", NULL),
    OPTION("smpi-placement", 0, NONE, smpi_placement, "Deal ranks over the hosts, as smpirun does",
           NULL),
};

static void *field_of(const struct sim_options *options, const GOptionEntry *row)
{
    return (char *)options + (size_t)row->arg_data;
}

static struct sim_options *being_parsed;

/* 0 stands for a count that is not given, so it must not be let in. */
static gboolean parse_count(const char *name, const char *value, void *data, GError **error)
{
    (void)data;
    gint64 count;
    if (!g_ascii_string_to_signed(value, 10, 1, INT_MAX, &count, NULL))
        return error_set(error, "%s %s: the number of ranks must be 1 or more, and whole", name,
                         value);
    bool per_node = g_str_equal(name, "--ranks-per-node");
    *(per_node ? &being_parsed->ranks_per_node : &being_parsed->ranks) = (int)count;
    return TRUE;
}

void sim_options_add(GOptionContext *context, struct sim_options *options)
{
    being_parsed = options;
    GOptionEntry entries[G_N_ELEMENTS(table) + 1] = {G_OPTION_ENTRY_NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        entries[i] = table[i];
        entries[i].arg_data = field_of(options, &table[i]);
        if (table[i].arg == G_OPTION_ARG_INT) {
            entries[i].arg = G_OPTION_ARG_CALLBACK;
            entries[i].arg_data = (void *)(uintptr_t)parse_count;
        }
    }
    g_option_context_add_main_entries(context, entries, NULL);
}

static void add_words(GPtrArray *words, const GOptionEntry *row, const void *field)
{
    const char *name = row->long_name;
    if (row->arg == G_OPTION_ARG_NONE && *(const gboolean *)field)
        g_ptr_array_add(words, g_strdup_printf("--%s", name));
    else if (row->arg == G_OPTION_ARG_INT && *(const int *)field)
        g_ptr_array_add(words, g_strdup_printf("--%s=%d", name, *(const int *)field));
    else if (row->arg == G_OPTION_ARG_FILENAME && *(char *const *)field)
        g_ptr_array_add(words, g_strdup_printf("--%s=%s", name, *(char *const *)field));
    else if (row->arg == G_OPTION_ARG_FILENAME_ARRAY)
        for (char **value = *(char **const *)field; value && *value; value++)
            g_ptr_array_add(words, g_strdup_printf("--%s=%s", name, *value));
}

char **sim_options_to_words(const struct sim_options *options)
{
    GPtrArray *words = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        add_words(words, &table[i], field_of(options, &table[i]));
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

bool sim_options_from_words(struct sim_options *options, char **words, GError **error)
{
    g_auto(GStrv) arguments = WORDS_JOIN(WORDS("farside"), words);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    sim_options_add(context, options);
    if (!g_option_context_parse_strv(context, &arguments, error))
        return false;
    return !arguments[1] || error_set(error, "\"%s\" is not an option", arguments[1]);
}

static void anchor_paths(struct sim_options *options, const char *folder)
{
    g_autofree char *here = g_get_current_dir();
    if (!folder || g_str_equal(folder, here))
        return;
    char **paths[] = {&options->platform, &options->hostfile, &options->trace,
                      &options->report,   &options->summary,  &options->accesses};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        char *path = *paths[i] ? path_anchor(*paths[i], folder) : NULL;
        /* A platform may be a name, and no file. */
        if (path && (paths[i] != &options->platform || g_file_test(path, G_FILE_TEST_EXISTS)))
            *paths[i] = path;
    }
}

bool sim_options_from_text(struct sim_options *options, const char *text, const char *folder,
                           GError **error)
{
    g_auto(GStrv) words = NULL;
    if ((text && *text && !g_shell_parse_argv(text, NULL, &words, error)) ||
        !sim_options_from_words(options, words, error))
        return false;
    anchor_paths(options, folder);
    return true;
}

char **sim_options_from_command(struct sim_options *options, char **command, GError **error)
{
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_help_enabled(parser, FALSE);
    g_option_context_set_ignore_unknown_options(parser, TRUE);
    g_option_context_set_strict_posix(parser, g_str_equal(command[0], "run"));
    sim_options_add(parser, options);
    g_auto(GStrv) words = g_strdupv(command);
    return g_option_context_parse_strv(parser, &words, error) ? g_strdupv(words + 1) : NULL;
}
