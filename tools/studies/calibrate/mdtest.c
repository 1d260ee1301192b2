/* The text that mdtest 1.9 and later print. */
#include "studies/calibrate/input.h"
#include "studies/calibrate/mdtest_run.h"

#include <string.h>

/* Times are printed in whole milliseconds, which is within 1% of this. */
static const double LEAST_EXACT_TIME = 0.05;

enum table { NO_TABLE, RATES, TIMES };

/* What has been printed for one number of tasks. */
struct test {
    int tasks;
    double files; /* for each task, unless a deadline stopped them */
    double files_at_deadline;
    double means[TIMES + 1][MDTEST_PHASES];
    int lines[MDTEST_PHASES];
};

/* What has been printed of one run of the program. */
struct launch {
    int tasks, nodes, line;
    struct mdtest_command command;
    bool has_command, has_results;
    const char *node_map; /* 1 for each task on the first node */
    int64_t printed_shift;
    enum table table;
    struct test test;
};

static int count_of(const char *text)
{
    return (int)MIN(g_ascii_strtoull(text, NULL, 10), G_MAXINT);
}

/* Whether the map is that of tasks dealt to the nodes in runs of this length. */
static bool is_dealt(const struct launch *launch, int length)
{
    if (strlen(launch->node_map) != (size_t)launch->tasks)
        return false;
    for (int task = 0; task < launch->tasks; task++)
        if ((launch->node_map[task] == '1') != (task / length % launch->nodes == 0))
            return false;
    return true;
}

/* All tasks do alike, so those that are dealt round the nodes only need other numbers. */
static bool place(const struct launch *launch, struct mdtest_run *run, GError **error)
{
    int per_node = launch->tasks / launch->nodes;
    bool in_order = per_node > 0 && (!launch->node_map || is_dealt(launch, per_node));
    if (launch->tasks % launch->nodes || run->tasks > launch->tasks ||
        !(in_order || (run->tasks == launch->tasks && is_dealt(launch, 1))))
        return error_set(error,
                         "mdtest's tasks must fill the nodes evenly, and these %d do not fill %d",
                         run->tasks, launch->nodes);
    int64_t shift = launch->printed_shift ? launch->printed_shift : launch->command.stride;
    run->shift = MAX(shift, 0) % run->tasks * (in_order ? 1 : per_node);
    run->tasks_per_node = MIN(per_node, run->tasks);
    return true;
}

/* For each task, or 0 if the output does not say. */
static double files_of(const struct launch *launch, enum mdtest_phase phase)
{
    static const double rounding = 0.001; /* of a printed time */
    const struct test *test = &launch->test;
    bool took_status = launch->command.status_file && !launch->command.runs[MDTEST_CREATE];
    double rate = test->means[RATES][phase], seconds = test->means[TIMES][phase];
    if (test->files_at_deadline > 0)
        return test->files_at_deadline;
    if (took_status && seconds > 0 && rate > 0 &&
        rate * (seconds + rounding) < test->files * test->tasks)
        return rate * seconds / test->tasks;
    return took_status && rate == 0 ? 0 : test->files;
}

static bool add_phase(const struct input *input, const struct launch *launch,
                      enum mdtest_phase phase, const char *where, struct rows *rows, GError **error)
{
    const struct test *test = &launch->test;
    struct mdtest_run run = {launch->command, test->tasks, .row_options = input->row_options};
    double files = files_of(launch, phase), rate = test->means[RATES][phase];
    if (files == 0 && launch->command.status_file)
        return error_set(error, "mdtest's -x hides the number of files, so a time says nothing; "
                                "run it without -Z");
    if (rate == 0 && test->means[TIMES][phase] < LEAST_EXACT_TIME) {
        rows_leave_out(where, "this phase", "its time has too few digits; run mdtest without -Z");
        return true;
    }
    double seconds = rate > 0 ? files * test->tasks / rate : test->means[TIMES][phase];
    return place(launch, &run, error) &&
           mdtest_run_add_result(&run, phase, files, seconds, where, rows, error);
}

/* Rates and times are two tables, so a test's rows are added when it is over. */
static bool finish_test(const struct input *input, struct launch *launch, struct rows *rows,
                        GError **error)
{
    for (enum mdtest_phase phase = MDTEST_CREATE; phase < MDTEST_PHASES; phase++) {
        g_autofree char *where = g_strdup_printf("%s:%d", input->path, launch->test.lines[phase]);
        if (launch->test.lines[phase] && launch->command.runs[phase] &&
            !add_phase(input, launch, phase, where, rows, error))
            return error_prefix(error, "%s: ", where);
    }
    launch->test = (struct test){0};
    launch->table = NO_TABLE;
    return true;
}

static bool finish_launch(const struct input *input, struct launch *launch, struct rows *rows,
                          GError **error)
{
    g_autofree char *where = g_strdup_printf("%s:%d", input->path, launch->line);
    if (launch->line && !launch->has_results)
        rows_leave_out(where, "this run of mdtest", "it has no results for files");
    return finish_test(input, launch, rows, error);
}

/* The mean is the last number but one, also with --showRankStatistics. */
static bool read_result(struct launch *launch, char **groups, int line, GError **error)
{
    static const char *const names[MDTEST_PHASES] = {"creation", "stat", "read", "removal"};
    if (!launch->nodes || !launch->has_command || !launch->test.tasks)
        return error_set(error, "mdtest's lines \"was launched with\", \"Command line used\" and "
                                "\"N tasks\" must come before its results; give its whole output");
    g_auto(GStrv) cells = g_regex_split_simple("\\s+", groups[2], 0, 0);
    unsigned count = g_strv_length(cells);
    if ((count != 4 && count != 7) || !input_matches("^(\\d+\\.\\d{3}\\s*)+$", groups[2]))
        return error_set(error, "the result is cut short, or is not as mdtest prints it");
    for (int phase = 0; phase < MDTEST_PHASES; phase++)
        if (g_str_equal(groups[1], names[phase])) {
            launch->test.means[launch->table][phase] = g_ascii_strtod(cells[count - 2], NULL);
            launch->test.lines[phase] =
                launch->test.lines[phase] ? launch->test.lines[phase] : line;
        }
    launch->has_results = true;
    return true;
}

static void read_remark(const struct input *input, struct launch *launch, const char *line)
{
    g_auto(GStrv) shift = input_match("Shifting ranks by (\\d+)", line);
    g_auto(GStrv) wall = input_match("^Continue stonewall hit min: \\d+ max: (\\d+)", line);
    if (shift)
        launch->printed_shift = count_of(shift[1]);
    if (wall)
        launch->test.files_at_deadline = count_of(wall[1]);
    if (g_str_has_prefix(line, "Command line used:")) {
        launch->command = mdtest_command_read(strchr(line, ':') + 1);
        launch->has_command = true;
    }
    if (g_str_has_prefix(line, "Nodemap:"))
        launch->node_map = line + strcspn(line, "01");
    if (launch->table && g_str_has_prefix(line, "Directory "))
        rows_leave_out(input->path, "mdtest's work on directories", "only files are modelled");
    if (input_matches("(?i)\\bunable to (create|open|stat|write|read|mknode?) file|"
                      "unlink.* failed|Could not read stonewall",
                      line))
        launch->command.refusal = "mdtest says that some of its calls failed";
}

static bool read_line(const struct input *input, struct launch *launch, int number,
                      struct rows *rows, GError **error)
{
    const char *line = input->lines[number - 1];
    g_auto(GStrv) title =
        input_match("^mdtest-\\S* was launched with (\\d+) total task\\(s\\) on (\\d+) node", line);
    g_auto(GStrv) test = input_match("^(\\d+) tasks, (\\d+) (file|director)", line);
    g_auto(GStrv) summary = input_match("^SUMMARY( rate| time|)[^:]*: \\(of \\d+ iter", line);
    g_auto(GStrv) result = input_match("^File (creation|stat|read|removal)[\\s:]*(.*)", line);
    if (title) {
        if (!finish_launch(input, launch, rows, error))
            return false;
        *launch = (struct launch){count_of(title[1]), count_of(title[2]), .line = number};
    } else if (test) {
        if (!finish_test(input, launch, rows, error))
            return false;
        launch->test.tasks = count_of(test[1]);
        launch->test.files = g_ascii_strtod(test[2], NULL) / MAX(launch->test.tasks, 1);
    } else if (summary) {
        launch->table = g_str_equal(summary[1], " time") ? TIMES : RATES;
    } else if (result && launch->table) {
        return read_result(launch, result, number, error) ||
               error_prefix(error, "%s:%d: ", input->path, number);
    } else if (launch->line) {
        read_remark(input, launch, line);
    }
    return true;
}

bool input_read_mdtest(const struct input *input, struct rows *rows, GError **error)
{
    struct launch launch = {0};
    for (int i = 0; input->lines[i]; i++)
        if (*input->lines[i] && !read_line(input, &launch, i + 1, rows, error))
            return false;
    return finish_launch(input, &launch, rows, error);
}
