/* smpirun: `farside run` and `farside replay`, with the command line of SimGrid's SMPI. */
#include "base/child.h"
#include "base/message.h"
#include "launch/launch.h"
#include "replay/formats/files.h"
#include "replay/import/source.h"
#include "request.h"
#include "sim/overwrite.h"
#include "summary/json_text.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <locale.h>

enum { EXIT_USAGE = 2 };

static int run_farside(char *const *first, char **options, char *const *last)
{
    g_auto(GStrv) words = WORDS_JOIN(WORDS(child_farside()), first, options, last);
    g_autoptr(GError) error = NULL;
    int status;
    if (child_run(&(struct child){.words = words}, &status, &error))
        return child_exit_status(status);
    message_print("%s", error->message);
    return EXIT_FAILURE;
}

static int simulate(const struct request *request)
{
    if (!request->replay)
        return launch_program(&request->options, request->wrapper, request->command);
    g_auto(GStrv) options = sim_options_to_words(&request->options);
    return run_farside(WORDS("replay"), options, WORDS("--", request->replay));
}

static int convert_trace(const struct request *request)
{
    return run_farside(WORDS("convert", "--to", request->trace_format, "-o", request->trace_file),
                       NULL, WORDS("--", request->options.trace));
}

/* In SMPI's words, which scripts look for. */
static void print_time(const struct request *request)
{
    g_autoptr(JsonObject) summary = json_text_load(request->options.summary);
    if (!summary)
        return;
    double seconds = json_object_get_double_member(summary, "predicted_seconds");
    if (request->replay)
        message_print("Simulation time %f", seconds);
    if (request->display_timing)
        message_print("Simulated time: %g seconds.", seconds);
}

/* The conversion that writes SMPI's trace knows nothing of the run's inputs. */
static bool spare_inputs(const struct request *request, GError **error)
{
    g_auto(GStrv) outputs = export_files(request->trace_format, request->trace_file);
    return overwrite_check(&request->options, request->command, outputs, error) &&
           (!request->replay || source_spare(request->replay, error));
}

/* For a run whose trace is converted, or whose summary is read, afterwards. */
static int simulate_with_scratch(struct request *request)
{
    g_autoptr(GError) error = NULL;
    if (request->trace_format && !spare_inputs(request, &error)) {
        message_print("%s", error->message);
        return EXIT_FAILURE;
    }
    const char *parent = request->scratch_folder ? request->scratch_folder : g_get_tmp_dir();
    g_autofree char *folder = g_build_filename(parent, "smpirun-XXXXXX", NULL);
    if (!g_mkdtemp(folder)) {
        message_print("cannot make a temporary folder in %s: %s", parent, g_strerror(errno));
        return EXIT_FAILURE;
    }
    g_autofree char *trace = g_build_filename(folder, "run.trace", NULL);
    g_autofree char *summary = g_build_filename(folder, "summary.json", NULL);
    struct request changed = *request;
    changed.options.trace = request->trace_format ? trace : NULL;
    changed.options.summary = request->options.summary ? request->options.summary : summary;

    int status = simulate(&changed);
    if (status == EXIT_SUCCESS)
        print_time(&changed);
    bool has_trace = status == EXIT_SUCCESS || g_file_test(trace, G_FILE_TEST_EXISTS);
    int converted = request->trace_format && has_trace ? convert_trace(&changed) : EXIT_SUCCESS;
    if (request->keep_scratch) {
        message_print("temporary files are kept in %s", folder);
    } else {
        g_remove(trace);
        g_remove(summary);
        g_rmdir(folder);
    }
    return status != EXIT_SUCCESS ? status : converted;
}

int main(int argc, char **argv)
{
    (void)argc;
    setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    static struct request request;
    if (!request_parse(&request, argv + 1, &error)) {
        message_print("%s\n  `smpirun --help` shows the usage", error->message);
        return EXIT_USAGE;
    }
    g_autofree char *ranks = g_strdup_printf("%d", request.options.ranks);
    if (request.options.ranks > 0)
        g_setenv("SMPI_GLOBAL_SIZE", ranks, TRUE);
    bool needs_scratch = request.trace_format || request.display_timing || request.replay;
    int status = needs_scratch ? simulate_with_scratch(&request) : simulate(&request);
    if (status != EXIT_SUCCESS)
        message_print("Execution failed with code %d.", status);
    return status;
}
