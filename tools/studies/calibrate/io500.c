/* The results of IO500, from 2020 on. A phase is read from its own file if that is there, and
 * otherwise from its score and its command. */
#include "base/message.h"
#include "studies/calibrate/input.h"
#include "studies/calibrate/io500_config.h"
#include "studies/calibrate/ior_run.h"
#include "studies/calibrate/mdtest_run.h"

#include <string.h>

#define MODELLED_PHASE \
    "(ior-(?:easy|hard)-(?:write|read)|mdtest-(?:easy|hard)-(?:write|stat|delete)|mdtest-hard-" \
    "read)"
#define OTHER_PHASE "ior-rnd(?:4K|1MB)-[a-z-]+|mdworkbench-(?:create|bench|delete)"
#define RESULT_LINE "^\\[(RESULT[^]]*|\\s+)\\]\\s"
#define ANY_PHASE "((?:ior|mdtest|mdworkbench|find)(?:-[\\w-]+)?)"

struct results {
    const struct input *input;
    char *folder; /* NULL unless the file has the name under which IO500 left it there */
    struct job_layout job;
    GHashTable *sections; /* that have been read */
};

/* What result.txt or a summary says of a phase. */
struct score {
    const char *phase, *command, *where;
    double value, seconds;
};

static bool is_modelled(const char *phase, const char *where)
{
    if (input_matches("^" MODELLED_PHASE "$", phase))
        return true;
    rows_leave_out(where, phase, "its work is not modelled");
    return false;
}

static bool has_line(char **lines, const char *pattern)
{
    for (; lines && *lines; lines++)
        if (input_matches(pattern, *lines))
            return true;
    return false;
}

/* NULL if there is none. The caller frees it. */
static char *beside(const char *folder, const char *name, const char *suffix)
{
    g_autofree char *path = folder ? g_strconcat(folder, "/", name, suffix, NULL) : NULL;
    return path && g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

/* Several files of a folder tell of the same phase. */
static bool is_new(struct rows *rows, const char *folder, const char *phase)
{
    g_autofree char *path = g_strconcat(folder, "/", phase, ".txt", NULL);
    return g_hash_table_add(rows->phases_read, g_canonicalize_filename(path, NULL));
}

static char **options_of(const struct input *input, const char *phase)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    bool has_any = false;
    for (char **set = input->phase_sets; set && *set; set++)
        if (input_phase_set_holds(*set, phase)) {
            g_strv_builder_add_many(builder, "--set", strchr(*set, ':') + 1, NULL);
            has_any = true;
        }
    if (!has_any && g_str_has_prefix(phase, "ior-hard"))
        message_warn_once("IO500 does not record how its folders were striped, so the platform's "
                          "striping is used; if ior-hard had its own, give it as in --phase-set "
                          "ior-hard:fs.stripe_count=32");
    return g_strv_builder_end(builder);
}

/* A centre cannot run a phase otherwise, so one that cannot be used does not stop the rest. */
static bool conclude(struct rows *rows, unsigned first, const char *phase, const GError *fault,
                     GError **error)
{
    if (fault && rows->rows->len == ROWS_MOST)
        return error_set(error, "%s", fault->message);
    if (fault)
        message_warn_once("%s is left out: %s", phase, fault->message);
    for (unsigned i = first; i < rows->rows->len; i++) {
        struct row *row = &g_array_index(rows->rows, struct row, i);
        g_autofree char *name = row->name;
        row->name = g_strdup_printf("%s: %s", phase, name);
    }
    return true;
}

/* Only mdtest shows where the tasks were, which decides who shares a page of ior-hard's file. */
static bool is_dealt_round(const char *folder, struct rows *rows)
{
    g_autofree char *path = beside(folder, "mdtest-easy-write", ".txt");
    g_auto(GStrv) lines = path ? input_load(path, rows, NULL) : NULL;
    return has_line(lines, "^Nodemap: 1+0+1");
}

static bool read_phase_file(const struct input *results, const char *path, const char *phase,
                            struct rows *rows, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_str_has_prefix(phase, "ior-hard") && is_dealt_round(folder, rows)) {
        rows_leave_out(path, phase, "the tasks did not fill the nodes in order");
        return true;
    }
    g_auto(GStrv) lines = input_load(path, rows, error);
    if (!lines)
        return false;
    g_auto(GStrv) options = options_of(results, phase);
    struct input input = {path, lines, results->job, .row_options = options};
    g_autoptr(GError) fault = NULL;
    unsigned first = rows->rows->len;
    if (input_read_benchmarks(&input, rows, &fault) &&
        !has_line(lines, "^(write|read)\\s+\\d|^mdtest-|\"bwMiB\""))
        error_set(&fault, "%s has no result", path);
    return conclude(rows, first, phase, fault, error);
}

static bool read_score(const struct results *results, const struct score *score, struct rows *rows,
                       GError **error)
{
    struct job_rate rate = {.most_seconds = score->seconds};
    if (!job_layout_count_ranks(&results->job, 1, &rate.ranks, error) ||
        !job_layout_place(&results->job, rate.ranks, &rate.ranks_per_node, error))
        return error_prefix(error, "%s: ", score->where);
    bool is_ior = *score->phase == 'i';
    rate.per_second = score->value * (is_ior ? 1 << 30 : 1000);
    g_auto(GStrv) options = options_of(results->input, score->phase);
    g_autoptr(GError) fault = NULL;
    unsigned first = rows->rows->len;
    if (!(is_ior ? ior_run_add_rate : mdtest_run_add_rate)(score->command, rate, options,
                                                           score->where, rows, &fault))
        error_prefix(&fault, "%s: ", score->where);
    return conclude(rows, first, score->phase, fault, error);
}

static bool read_phase(const struct results *results, const struct score *score, struct rows *rows,
                       GError **error)
{
    if (results->folder && !is_new(rows, results->folder, score->phase))
        return true;
    if (score->value == 0) {
        rows_leave_out(score->where, score->phase, "it did not run");
        return true;
    }
    g_autofree char *path = beside(results->folder, score->phase, ".txt");
    return path ? read_phase_file(results->input, path, score->phase, rows, error)
                : read_score(results, score, rows, error);
}

static bool read_number(const char *text, const char *name, const char *where, double *value,
                        GError **error)
{
    *value = g_ascii_strtod(text, NULL);
    return input_matches("^\\d{1,15}\\.\\d+(\\s+\\[INVALID\\])?$", text) ||
           error_set(error, "%s: the %s \"%s\" is not as IO500 prints it", where, name, text);
}

/* A phase of result.txt. Its time is there unless verbosity was 0, and 300 s is the rule's. */
static bool read_section(struct results *results, GHashTable *values, const char *phase,
                         const char *where, struct rows *rows, GError **error)
{
    if (!g_hash_table_add(results->sections, g_strdup(phase)))
        return error_set(error,
                         "%s: [%s] comes twice; give each run's result.txt as a file of its own",
                         where, phase);
    if (!is_modelled(phase, results->input->path))
        return true;
    g_autofree char *section = g_ascii_strdown(phase, -1);
    const char *value = io500_config_value(values, section, "score");
    const char *seconds = io500_config_value(values, section, "t_delta");
    struct score score = {phase, io500_config_value(values, section, "exe"), .where = where};
    if (!value || !score.command) {
        rows_leave_out(where, phase, "it has no command or no score");
        return true;
    }
    return read_number(value, "score", where, &score.value, error) &&
           read_number(seconds ? seconds : "300.0", "t_delta", where, &score.seconds, error) &&
           read_phase(results, &score, rows, error);
}

static bool read_result_line(struct results *results, GHashTable *config, const char *line,
                             const char *where, struct rows *rows, GError **error)
{
    g_auto(GStrv) groups = input_match("^\\[[^]]*\\]\\s+" ANY_PHASE
                                       "\\s+(\\S+) (?:GiB/s|kIOPS)\\s+: time\\s+(\\S+) seconds",
                                       line);
    if (!groups && strstr(line, " phase "))
        return error_set(error,
                         "%s: IO500's scripts before 2020 ran other commands; give the "
                         "outputs of IOR and mdtest that they left",
                         where);
    if (!groups)
        return !g_str_has_prefix(line, "[RESULT") ||
               error_set(error, "%s: the result is cut short, or is not as IO500 prints it", where);
    if (!is_modelled(groups[1], results->input->path))
        return true;
    g_autofree char *command = io500_config_command(config, groups[1]);
    g_autofree char *own_file = beside(results->folder, groups[1], ".txt");
    if (!own_file && g_hash_table_size(config) == 0)
        message_warn_once("%s: with no config.ini beside result_summary.txt, the phases are taken "
                          "to have run as IO500's defaults have them",
                          results->input->path);
    struct score score = {groups[1], command, .where = where};
    return read_number(groups[2], "score", where, &score.value, error) &&
           read_number(groups[3], "time", where, &score.seconds, error) &&
           read_phase(results, &score, rows, error);
}

/* The summary is also what IO500 prints, so a job's output holds it. */
static bool read_lines(struct results *results, struct rows *rows, GError **error)
{
    const struct input *input = results->input;
    g_autofree char *config_path = beside(results->folder, "config", ".ini");
    g_auto(GStrv) config_lines = config_path ? input_load(config_path, rows, error) : NULL;
    if (config_path && !config_lines)
        return false;
    g_autoptr(GHashTable) config = io500_config_read(config_lines);
    g_autoptr(GHashTable) values = io500_config_read(input->lines);
    g_autoptr(GHashTable) sections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    results->sections = sections;
    const char *ranks = io500_config_value(values, "run", "procs");
    if (ranks)
        results->job.ranks = (int)MIN(g_ascii_strtoull(ranks, NULL, 10), G_MAXINT);
    bool is_detailed = io500_config_value(values, "run", "config-hash") || ranks;
    for (int i = 0; input->lines[i]; i++) {
        const char *line = input->lines[i];
        g_autofree char *where = g_strdup_printf("%s:%d", input->path, i + 1);
        g_auto(GStrv) section = is_detailed ? input_match("^\\[" ANY_PHASE "\\]$", line) : NULL;
        if (job_layout_is_remark(line) && !job_layout_read_remark(&results->job, line, error))
            return error_prefix(error, "%s: ", where);
        if (section && !read_section(results, values, section[1], where, rows, error))
            return false;
        if (!is_detailed && input_matches(RESULT_LINE, line) &&
            !read_result_line(results, config, line, where, rows, error))
            return false;
    }
    return true;
}

char *input_find_io500_results(const char *folder)
{
    char *detailed = beside(folder, "result", ".txt");
    return detailed ? detailed : beside(folder, "result_summary", ".txt");
}

static bool read_folder(const struct input *given, char *folder, const char *path,
                        struct rows *rows, GError **error)
{
    g_auto(GStrv) lines = input_load(path, rows, error);
    struct input input = *given;
    input.path = path;
    input.lines = lines;
    return lines && read_lines(&(struct results){&input, folder, .job = given->job}, rows, error);
}

bool input_read_io500(const struct input *input, struct rows *rows, bool *is_done, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(input->path);
    g_autofree char *name = g_path_get_basename(input->path);
    g_autofree char *best = input_find_io500_results(folder);
    g_auto(GStrv) phase = input_match("^(" MODELLED_PHASE "|" OTHER_PHASE ")\\.txt$", name);
    *is_done = true;
    if (phase)
        return !is_new(rows, folder, phase[1]) || !is_modelled(phase[1], input->path) ||
               read_phase_file(input, input->path, phase[1], rows, error);
    bool has_own = has_line(input->lines, RESULT_LINE "|^config-hash\\s*=");
    if (best && (g_regex_match_simple("^config(-orig)?\\.ini$", name, 0, 0) ||
                 (has_own && g_regex_match_simple("^result(_summary)?\\.txt$", name, 0, 0))))
        return read_folder(input, folder, best, rows, error);
    *is_done = false;
    return !has_own || read_lines(&(struct results){input, .job = input->job}, rows, error);
}
