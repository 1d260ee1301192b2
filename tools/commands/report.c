/* `farside report`: the report of a trace, or two runs side by side. */
#include "base/child.h"
#include "base/output.h"
#include "cli/command.h"
#include "replay/replay.h"
#include "sim/overwrite.h"
#include "summary/report/page.h"

#include <stdlib.h>
#include <unistd.h>

static bool is_report(const char *path)
{
    return g_str_has_suffix(path, ".html");
}

/* A process simulates once, so each trace gets a process. A run that fails still has a report. */
static char *runs_of(const char *path, struct sim_options options, GError **error)
{
    if (is_report(path))
        return page_read_runs(path, error);
    if (!source_spare(path, error))
        return NULL;
    g_autofree char *page = NULL;
    int descriptor = g_file_open_tmp("farside-XXXXXX.html", &page, error);
    if (descriptor < 0)
        return NULL;
    close(descriptor);
    options.report = page;
    g_auto(GStrv) given = sim_options_to_words(&options);
    g_auto(GStrv) words = WORDS_JOIN(WORDS(child_farside(), "replay"), given, WORDS("--", path));
    char *runs = NULL;
    int status; /* a replay that deadlocks has a report too */
    if (child_run(&(struct child){.words = words}, &status, error) &&
        !(runs = page_read_runs(page, NULL)))
        error_set(error, "%s could not be simulated", path);
    unlink(page);
    return runs;
}

static int compare(char **paths, const struct sim_options *options, const char *output)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *first =
        output_check(output, &error) ? runs_of(paths[0], *options, &error) : NULL;
    g_autofree char *second = first ? runs_of(paths[1], *options, &error) : NULL;
    g_autofree char *both = second ? g_strconcat(first, ",", second, NULL) : NULL;
    return both && page_write(output, both, &error) ? EXIT_SUCCESS : command_fail(error);
}

int command_report(int argc, char **argv)
{
    static struct sim_options options;
    static char *output;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The report to write", "OUT.html"},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser = command_parser(
        "report",
        "TRACE [SECOND]\n\nTwo traces, or two earlier reports, are compared side by side.",
        "farside report run.trace -o run.html", false);
    g_option_context_add_main_entries(parser, entries, NULL);
    sim_options_add(parser, &options);
    if (!command_parse(parser, &argc, &argv))
        return EXIT_USAGE;
    if (!output || options.report)
        return command_usage_error("name the report with -o OUT.html");
    if (argc == 3 && (options.trace || options.summary || options.accesses))
        return command_usage_error("--trace, --summary and --accesses are for one run, not two");
    g_autoptr(GError) error = NULL;
    argv[argc] = NULL;
    if (!overwrite_check(&options, argv + 1, (char *[]){output, NULL}, &error))
        return command_fail(error);
    if (argc == 3)
        return compare(argv + 1, &options, output);
    if (argc != 2 || is_report(argv[1]))
        return command_usage_error("give one trace, or two traces or reports to compare");
    options.report = output;
    return replay_file(argv[1], &options);
}
