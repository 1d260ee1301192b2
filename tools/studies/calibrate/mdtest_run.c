#include "studies/calibrate/mdtest_run.h"

#include "base/message.h"
#include "base/shell.h"

#include <math.h>

/* A long phase is simulated with this many files in all, or this many for each task. */
enum { PART_FILES = 1 << 11, TASK_FILES = 16 };

static const char *const tests[MDTEST_PHASES] = {"create", "stat", "reopen", "remove"};

/* A run that creates nothing is taken to follow those of the earlier phases, as in IO500. */
static bool has_phase(const struct mdtest_command *command, enum mdtest_phase phase)
{
    return command->runs[phase] ||
           (!command->runs[MDTEST_CREATE] && (phase != MDTEST_READ || command->read > 0));
}

/* In a part, a sync with no data behind it would weigh far more than in the whole. */
static char *variant_of(const struct mdtest_run *run, bool is_part)
{
    const struct mdtest_command *command = &run->command;
    GString *variant = g_string_new(command->own_folders ? "own" : "shared");
    bool writes = command->written > 0, reads = has_phase(command, MDTEST_READ);
    rows_add_word(variant, "existing", !command->runs[MDTEST_CREATE]);
    rows_add_word(variant, "sync", command->sync && (writes || !is_part));
    rows_add_word(variant, "sync_each", command->sync_each && writes);
    rows_add_word(variant, "no_stat", !has_phase(command, MDTEST_STAT));
    rows_add_word(variant, "read_back", reads);
    rows_add_word(variant, "take", reads ? MIN(command->read, command->written) : 0);
    rows_add_word(variant, "along", run->shift % run->tasks);
    return g_string_free(variant, FALSE);
}

/* The data that a sync must still write grows with the files, but its one commit does not. */
static char **options_of(const struct mdtest_run *run, enum mdtest_phase phase, bool is_part)
{
    const struct mdtest_command *command = &run->command;
    bool commits_once =
        phase == MDTEST_CREATE && command->sync && command->written > 0 && !command->sync_each;
    char **no_commit = WORDS("--set", "fs.commit_time=0");
    return WORDS_JOIN(run->row_options, is_part && commits_once ? no_commit : NULL);
}

static bool looks_at_own_node(const struct mdtest_run *run, enum mdtest_phase phase)
{
    int64_t along = run->shift % run->tasks * phase % run->tasks;
    return (phase == MDTEST_STAT || phase == MDTEST_READ) &&
           MIN(along, run->tasks - along) < run->tasks_per_node;
}

static const char *refusal_of(const struct mdtest_command *command, enum mdtest_phase phase)
{
    if (command->at_random && (phase == MDTEST_STAT || phase == MDTEST_READ))
        return "mdtest's -R takes the files in a random order";
    if (phase == MDTEST_READ && command->read > command->written)
        return "mdtest's -e reads more than its -w wrote";
    return NULL;
}

bool mdtest_run_add_result(const struct mdtest_run *run, enum mdtest_phase phase, double files,
                           double seconds, const char *where, struct rows *rows, GError **error)
{
    if (run->command.refusal)
        return error_set(error, "the run cannot be used, as %s", run->command.refusal);
    if (!(files > 0 && isfinite(files)))
        return error_set(error, "the run has no files");
    const char *refusal = refusal_of(&run->command, phase);
    if (refusal) {
        rows_leave_out(where, "this phase", refusal);
        return true;
    }
    int part = MAX(PART_FILES / run->tasks, TASK_FILES);
    bool is_part = files > 2.0 * part;
    int count = is_part ? part : (int)MAX(lround(files), 1);
    struct row row = {.seconds = seconds,
                      .scale = files / count,
                      .fitted = !(is_part && looks_at_own_node(run, phase))};
    if (!row.fitted)
        message_warn_once("%s: this phase is compared but not fitted to, as nodes looked at their "
                          "own files, and may have cached any share of them; run mdtest with -N 1 "
                          "on 3 nodes or more",
                          where);
    g_autofree char *variant = variant_of(run, is_part);
    g_auto(GStrv) options = options_of(run, phase, is_part);
    struct probe_case probe = {.test = tests[phase],
                               .variant = variant,
                               .ranks = run->tasks,
                               .ranks_per_node = run->tasks_per_node,
                               .writers = run->tasks,
                               .bytes = (int)run->command.written,
                               .count = count};
    return rows_add_probe(rows, &row, options, &probe, where, error);
}

bool mdtest_run_add_rate(const char *command, struct job_rate rate, char **row_options,
                         const char *where, struct rows *rows, GError **error)
{
    struct mdtest_run run = {mdtest_command_read(command), rate.ranks,
                             MIN(rate.ranks_per_node, rate.ranks), .row_options = row_options};
    run.shift = MAX(run.command.stride, 0) % run.tasks *
                (run.tasks > run.tasks_per_node ? run.tasks_per_node : 1);
    enum mdtest_phase phase = MDTEST_CREATE;
    while (!run.command.runs[phase])
        phase++;
    double files = MIN((double)run.command.files, rate.per_second * rate.most_seconds / run.tasks);
    return mdtest_run_add_result(&run, phase, files, files * run.tasks / rate.per_second, where,
                                 rows, error);
}
