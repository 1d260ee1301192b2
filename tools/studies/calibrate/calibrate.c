/* `farside calibrate`: fits a platform's free values to measurements, and writes the platform. */
#include "base/output.h"
#include "base/prefix.h"
#include "base/text.h"
#include "cli/command.h"
#include "platform/platform.h"
#include "replay/import/source.h"
#include "sim/overwrite.h"
#include "studies/calibrate/findings.h"
#include "studies/calibrate/input.h"
#include "studies/calibrate/usual_knobs.h"
#include "studies/study/point.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_STEPS = 30 };

struct request {
    char *platform, *output, *table;
    char **sets, **fits, **within_node, **phase_sets;
    int steps, ranks, ranks_per_node;
    gboolean print_probe;
};

static bool read_files(char **paths, struct input input, struct rows *rows, GError **error)
{
    for (; paths && *paths; paths++) {
        input.path = *paths;
        if (!input_read(input, rows, error))
            return false;
    }
    return true;
}

static bool check_phase_set(const char *set, const struct rows *rows, GError **error)
{
    for (unsigned i = 0; i < rows->rows->len; i++)
        if (input_phase_set_holds(set, rows_at(rows, i)->name))
            return true;
    return error_set(error,
                     "--phase-set %s holds for no row; it takes a phase of IO500 and a "
                     "setting, as in ior-hard:fs.stripe_count=32",
                     set);
}

static bool read_rows(const struct request *request, char **paths, struct rows *rows,
                      GError **error)
{
    struct job_layout_options given = {.ranks = request->ranks,
                                       .ranks_per_node = request->ranks_per_node};
    struct input anywhere = {.job.options = &given, .phase_sets = request->phase_sets};
    struct input within_node = anywhere;
    within_node.job.within_node = true;
    if (!read_files(paths, anywhere, rows, error) ||
        !read_files(request->within_node, within_node, rows, error))
        return false;
    for (char **set = request->phase_sets; set && *set; set++)
        if (!check_phase_set(*set, rows, error))
            return false;
    job_layout_warn_of_unused(&given);
    for (unsigned i = 0; i < rows->rows->len; i++)
        if (rows_at(rows, i)->fitted)
            return true;
    return error_set(error, "%s, so there is nothing to fit to",
                     rows->rows->len ? "every row has fit=no or is only compared"
                                     : "every measurement is left out");
}

static xmlDoc *read_platform(const char *name, GError **error)
{
    g_autofree char *path = platform_find_file(name, error);
    g_autoptr(xmlDoc) platform = path ? document_read(path, NULL, error) : NULL;
    return platform && document_upgrade(platform, error) && document_check(platform, error)
               ? g_steal_pointer(&platform)
               : NULL;
}

/* A --set that describes the machine becomes part of the platform. The others only steer the runs.
 */
static bool apply_set(const char *set, xmlDoc *platform, GStrvBuilder *options, GError **error)
{
    g_autofree char *key = NULL, *value = NULL, *target = NULL;
    if (!text_split_assignment(set, &key, &value, error) ||
        !(target = knob_target(platform, key, error)))
        return false;
    bool steers =
        g_regex_match_simple("^(compute\\.mode$|io\\.data$|rank\\.|memory\\.)", key, 0, 0);
    g_autofree char *edit = g_strconcat(steers ? key : target, "=", value, NULL);
    g_strv_builder_add_many(options, "--set", edit, NULL);
    return steers || document_edit(platform, edit, error);
}

static bool write_platform(const struct fit *fit, xmlDoc *platform, const char *path,
                           GError **error)
{
    for (unsigned i = 0; i < fit->knobs->len; i++) {
        const struct knob *knob = &g_array_index(fit->knobs, struct knob, i);
        g_autofree char *edit = g_strconcat(knob->target, "=", knob->text, NULL);
        if (knob->text && !document_edit(platform, edit, error))
            return false;
    }
    g_autofree char *remark =
        g_strdup_printf(" %s by farside calibrate, with a median error of %.1f%%. ",
                        fit->steps > 0 ? "Fitted" : "Compared", findings_median_error(fit));
    xmlAddPrevSibling(xmlDocGetRootElement(platform), xmlNewComment((const xmlChar *)remark));
    g_autofree char *text = document_text(platform);
    return output_write(path, text, error);
}

static bool spare_inputs(const struct request *request, const struct rows *rows, GError **error)
{
    for (unsigned i = 0; i < rows->runs->len; i++) {
        const struct run *run = &g_array_index(rows->runs, struct run, i);
        if (!source_spare_command((char **)run->words->pdata, error))
            return error_prefix(error, "%s: ", run->where);
    }
    return overwrite_spare_platform(request->platform, NULL, error) &&
           overwrite_spare_words((char **)rows->files_read->pdata, error) &&
           overwrite_spare_sets(request->sets, error) &&
           overwrite_spare_words(request->fits, error);
}

static bool calibrate(const struct request *request, char **paths, struct predictor *predictor,
                      GError **error)
{
    static struct rows rows;
    static struct fit fit;
    rows = rows_new();
    fit = (struct fit){predictor, g_array_new(FALSE, FALSE, sizeof(struct knob)),
                       .steps = request->steps};
    g_autoptr(xmlDoc) platform = read_platform(request->platform, error);
    if (!platform || !read_rows(request, paths, &rows, error) ||
        !spare_inputs(request, &rows, error))
        return false;
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_strv_builder_add_many(options, "--platform", request->platform, NULL);
    for (char **set = request->sets; set && *set; set++)
        if (!apply_set(*set, platform, options, error))
            return false;
    for (char **key = request->fits; key && *key; key++)
        if (!knobs_add(fit.knobs, platform, *key, error))
            return false;
    if (!request->fits && !usual_knobs_add(fit.knobs, platform, &rows, request->sets, error))
        return false;
    usual_knobs_warn_of_library(fit.knobs, platform, &rows);
    if (fit.knobs->len == 0 && fit.steps > 0)
        return error_set(error, "name the settings to fit, as in --fit fs.target_bandwidth");
    predictor->rows = &rows;
    predictor->made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    predictor->options = g_strv_builder_end(options);
    static char *no_inputs[] = {NULL};
    if (!rows.has_commands && !predictor->study->inputs)
        predictor->study->inputs = no_inputs;

    if (!output_check(request->output, error) ||
        (request->table && !output_check(request->table, error)) || !fit_run(&fit, error))
        return false;
    findings_print(&fit);
    g_autofree char *csv = findings_as_csv(&fit);
    return write_platform(&fit, platform, request->output, error) &&
           (!request->table || output_write(request->table, csv, error));
}

static int print_probe(void)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = prefix_path(FARSIDE_DATA_DIR "/probe.c"), *text = NULL;
    if (g_file_get_contents(path, &text, NULL, &error) &&
        (fputs(text, stdout) < 0 || fflush(stdout) != 0))
        error_set(&error, "cannot write to standard output");
    return error ? command_fail(error) : EXIT_SUCCESS;
}

int command_calibrate(int argc, char **argv)
{
    static struct study study;
    static struct request request = {.steps = DEFAULT_STEPS};
    const GOptionEntry entries[] = {
        {"platform", 0, 0, G_OPTION_ARG_FILENAME, &request.platform, "The platform to start from",
         "NAME|FILE"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output, "The platform to write", "FILE"},
        {"fit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.fits,
         "A setting or ID:ATTRIBUTE to fit, from START or among a list", "KEY[=START|=A,B,...]"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.sets, "A value that is known",
         "KEY=VALUE"},
        {"phase-set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.phase_sets,
         "A value that held only for these phases of IO500", "PHASE:KEY=VALUE"},
        {"within-node", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request.within_node,
         "OSU or IMB output whose ranks all shared a node", "FILE"},
        {"ranks", 'n', 0, G_OPTION_ARG_INT, &request.ranks,
         "The ranks of a run whose output does not say", "N"},
        {"ranks-per-node", 0, 0, G_OPTION_ARG_INT, &request.ranks_per_node,
         "The ranks on each node in such a run", "K"},
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &request.table, "Also write the rows as CSV",
         "FILE"},
        {"steps", 0, 0, G_OPTION_ARG_INT, &request.steps,
         "The most steps of the search, by default 30; 0 only compares", "N"},
        {"print-probe", 0, 0, G_OPTION_ARG_NONE, &request.print_probe,
         "Print the source of the probe, to build and run on your machine", NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser =
        command_parser("calibrate", "MEASUREMENTS...",
                       "farside calibrate --platform fat-tree-lustre -o mine.xml probe.csv", false);
    g_option_context_add_main_entries(parser, entries, NULL);
    study_add_options(parser, &study);
    if (!command_parse(parser, &argc, &argv))
        return EXIT_USAGE;
    if (request.print_probe)
        return print_probe();
    if (!request.output || (argc < 2 && !request.within_node))
        return command_usage_error("calibrate needs -o FILE and a file of measurements");
    if (!request.platform || g_str_equal(request.platform, PLATFORM_BUILT_IN))
        return command_usage_error("calibrate needs a --platform to start from: a file, or a "
                                   "shipped one such as fat-tree-lustre");
    if (request.steps < 0 || request.steps == G_MAXINT)
        return command_usage_error("--steps is out of range");
    if (request.ranks < 0 || request.ranks_per_node < 0)
        return command_usage_error("--ranks and --ranks-per-node must be above 0");
    argv[argc] = NULL;
    g_autoptr(GError) error = NULL;
    study.report = request.table;
    /* Each run replaces this command with its own. */
    if (!study_open(&study, (char *[]){"run", "", NULL}, request.output, &error))
        return command_usage_error("%s", error->message);

    g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func(point_free);
    static struct predictor predictor;
    predictor = (struct predictor){.study = &study, .points = points};
    int status =
        calibrate(&request, argv + 1, &predictor, &error) ? EXIT_SUCCESS : command_fail(error);
    if (!study_is_interrupted())
        study_close(&study, points);
    return status;
}
