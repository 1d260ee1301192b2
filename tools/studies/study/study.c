#include "studies/study/study.h"

#include "base/message.h"
#include "base/path.h"
#include "base/shell.h"
#include "overlay/overlay.h"
#include "overlay/stamps.h"
#include "replay/import/source.h"
#include "sim/options.h"
#include "sim/overwrite.h"
#include "studies/study/inputs.h"
#include "studies/study/point.h"
#include "studies/study/runner.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { NAME_LENGTH = 16, BAR_WIDTH = 30 };

static volatile sig_atomic_t interrupted;

void study_add_options(GOptionContext *parser, struct study *study)
{
    const GOptionEntry entries[] = {
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &study->jobs, "Runs at once; by default one per core",
         "N"},
        {"runner", 0, 0, G_OPTION_ARG_FILENAME, &study->runner, "Where to run", "local|slurm"},
        {"slurm-option", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &study->slurm_options,
         "An option for sbatch, such as --partition=short", "OPTION"},
        {"input", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &study->inputs,
         "Give each run only these files and those that its command names", "PATH"},
        {"keep", 0, 0, G_OPTION_ARG_NONE, &study->keep, "Keep each run's folder", NULL},
        G_OPTION_ENTRY_NULL};
    g_option_context_add_main_entries(parser, entries, NULL);
}

static bool split_command(struct study *study, char **command, char **outputs, GError **error)
{
    if (!command[0] || (!g_str_equal(command[0], "run") && !g_str_equal(command[0], "replay")))
        return error_set(error, "give a command after --, such as: -- run -n 64 ./my_program");
    struct sim_options options = {0};
    char **rest = sim_options_from_command(&options, command, error);
    if (!rest)
        return false;
    if (!rest[0])
        return error_set(error, "the command names no program or trace");
    if (options.summary)
        return error_set(error, "leave --summary out of the command; --keep keeps each run's");
    /* The command's own outputs go to the points' folders. */
    overwrite_claim_folder(study->folder);
    if (!overwrite_claim(NULL, outputs, error) || !source_spare_command(command, error) ||
        !overwrite_spare_words(study->inputs, error))
        return false;
    study->keep |= options.trace || options.report || options.accesses;
    study->verb = g_strdup(command[0]);
    study->rest = rest;
    study->options = sim_options_to_words(&options);
    return true;
}

bool study_open(struct study *study, char **command, const char *output, GError **error)
{
    if (study->runner && !g_str_equal(study->runner, "local") &&
        !g_str_equal(study->runner, "slurm"))
        return error_set(error, "--runner is local or slurm, not \"%s\"", study->runner);
    if (overlay_kind() != OVERLAY_NONE)
        return error_set(error, "a study cannot be started from a simulated program or its script");
    for (char **input = study->inputs; input && *input; input++)
        if (!g_file_test(*input, G_FILE_TEST_EXISTS))
            return error_set(error, "--input %s: there is no such file", *input);
    /* Nothing can be made beside a device such as /dev/stdout. */
    g_autofree char *name =
        g_strconcat(g_str_has_prefix(output, "/dev/") ? "farside" : output, ".points", NULL);
    study->folder = path_anchor(name, NULL);
    return split_command(study, command, (char *[]){(char *)output, study->report, NULL}, error);
}

/* These tell of the terminal, the login or the batch job, and differ when a study is taken up. */
static bool is_passing_variable(const char *assignment)
{
    static GRegex *passing;
    if (!passing)
        passing = g_regex_new(
            "^(_|OLDPWD|PWD|SHLVL|TMPDIR|HOSTNAME|HOST|COLUMNS|LINES|DISPLAY|XAUTHORITY|COLORTERM|"
            "LS_COLORS|STY|WINDOW|WINDOWID|GPG_TTY|KRB5CCNAME|INVOCATION_ID|JOURNAL_STREAM|"
            "(TERM|TMUX|SSH_|XDG_|DBUS_|VSCODE_|PBS_|LSB_)\\w*|SLURM(?!\\w*(CPUS|NTASKS))\\w*)=",
            G_REGEX_RAW, 0, NULL);
    return g_regex_match(passing, assignment, 0, NULL);
}

static int compare_words(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static void add_to_sum(GChecksum *sum, const char *word)
{
    g_checksum_update(sum, (const guchar *)word, (gssize)strlen(word) + 1);
}

/* After all that decides a result, but for the files that the run turns out to read. */
static char *name_point(const struct study *study, char **words, const char *romio_hints)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *origin = g_get_current_dir();
    g_auto(GStrv) environment = g_get_environ();
    qsort(environment, g_strv_length(environment), sizeof *environment, compare_words);
    add_to_sum(sum, origin);
    add_to_sum(sum, romio_hints ? romio_hints : "\n");
    for (char **variable = environment; *variable; variable++)
        if (!is_passing_variable(*variable))
            add_to_sum(sum, *variable);
    for (char **input = study->inputs; input && *input; input++)
        add_to_sum(sum, *input);
    for (; *words; words++)
        add_to_sum(sum, *words);
    return g_strdup_printf("%s/%.*s", study->folder, NAME_LENGTH, g_checksum_get_string(sum));
}

/* A file that the point's run consulted and that has changed since, or NULL. */
static char *find_changed_file(const struct point *point)
{
    g_autoptr(GPtrArray) stamps = point->finished ? point_load_stamps(point) : NULL;
    const struct stamp *stale = stamps ? stamps_find_stale(stamps) : NULL;
    return stale ? g_strdup(stale->path) : NULL;
}

static bool forget_if_stale(struct study *study, struct point *point)
{
    g_autofree char *changed = find_changed_file(point);
    if (!changed)
        return false;
    if (!study->told_of_change)
        message_print("%s has changed, so the runs that used it are made again", changed);
    study->told_of_change = true;
    point_forget_result(point);
    return true;
}

struct point *study_point(struct study *study, char **added, const char *romio_hints,
                          GError **error)
{
    g_auto(GStrv) words = WORDS_JOIN(WORDS(study->verb), study->options, added, study->rest);
    g_auto(GStrv) inputs = study->inputs ? inputs_of_command(study->inputs, words) : NULL;

    struct point *point = g_new0(struct point, 1);
    point->folder = name_point(study, words, romio_hints);
    point_read_result(point);
    forget_if_stale(study, point);
    if (study->keep && point->finished && !point_has_kept_files(point))
        point_forget_result(point);
    if (point->finished ||
        point_write_command(point->folder, words, inputs, romio_hints, study->keep, error))
        return point;
    point_free(point);
    return NULL;
}

static void interrupt(int number)
{
    (void)number;
    interrupted = true;
}

bool study_is_interrupted(void)
{
    return interrupted;
}

void runner_show_progress(unsigned finished, unsigned total)
{
    if (!isatty(STDERR_FILENO))
        return;
    g_autofree char *bar = g_strnfill(BAR_WIDTH * finished / total, '#');
    g_autofree char *line =
        g_strdup_printf("\033[K[%-*s] %u of %u runs\r", BAR_WIDTH, bar, finished, total);
    message_write(line);
}

void runner_give_up(struct point *point, const char *why)
{
    point->finished = point->given_up = true;
    point->failure = g_strdup(why);
}

static bool run_unfinished(struct study *study, GPtrArray *points, GError **error)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (unsigned i = 0; i < points->len; i++)
        if (!((struct point *)points->pdata[i])->finished)
            g_ptr_array_add(waiting, points->pdata[i]);
    if (waiting->len == 0)
        return true;
    /* Without SA_RESTART, so that a runner's wait ends. */
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    /* The views' supervisors are orphans, and in a container nobody else may reap them. */
    prctl(PR_SET_CHILD_SUBREAPER, 1UL);
    bool ran = (g_strcmp0(study->runner, "slurm") == 0 ? runner_slurm
                                                       : runner_local)(study, waiting, error);
    if (isatty(STDERR_FILENO))
        message_write("\033[K");
    return ran &&
           (!interrupted || error_set(error, "interrupted; the same command goes on from here"));
}

/* Only a run shows which files it reads. */
static bool spare_what_was_read(const struct point *point, GError **error)
{
    g_autoptr(GPtrArray) stamps = overwrite_is_possible() ? point_load_stamps(point) : NULL;
    for (unsigned i = 0; stamps && i < stamps->len; i++) {
        const struct stamp *stamp = stamps->pdata[i];
        if (stamp->use == STAMP_READ && !overwrite_spare(stamp->path, error))
            return false;
    }
    return true;
}

/* A file that keeps changing, such as a log, must not keep the study from ending. */
bool study_run(struct study *study, GPtrArray *points, GError **error)
{
    if (!run_unfinished(study, points, error))
        return false;
    bool repeated = false;
    for (unsigned i = 0; i < points->len; i++) {
        if (!spare_what_was_read(points->pdata[i], error))
            return false;
        repeated |= !study->files_keep_changing && forget_if_stale(study, points->pdata[i]);
    }
    if (repeated && !run_unfinished(study, points, error))
        return false;
    for (unsigned i = 0; repeated && !study->files_keep_changing && i < points->len; i++) {
        g_autofree char *changed = find_changed_file(points->pdata[i]);
        if ((study->files_keep_changing = changed != NULL))
            message_print("warning: %s keeps changing, so the runs did not all see the same",
                          changed);
    }
    return true;
}

/* Also those of an earlier study that was interrupted. Whatever else is there is the user's. */
static void remove_point_folders(const char *folder)
{
    g_autofree char *own = g_strdup_printf("^([0-9a-f]{%d}|slurm.*\\.(sh|log))$", NAME_LENGTH);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_regex_match_simple(own, name, 0, 0))
            path_remove_tree(path);
    }
    rmdir(folder);
}

void study_close(struct study *study, GPtrArray *points)
{
    unsigned missing = 0;
    for (unsigned i = 0; i < points->len; i++)
        missing += ((struct point *)points->pdata[i])->given_up;
    if (missing > 0)
        message_print("%u run%s left no result; the same command goes on from the finished ones",
                      missing, missing == 1 ? "" : "s");
    bool kept = false;
    for (unsigned i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        if (missing > 0 && !point->failure)
            continue;
        if (study->keep || point->failure) {
            kept = true;
            point_forget_result(point);
        } else {
            path_remove_tree(point->folder);
        }
    }
    if (kept)
        message_print("the logs of %s runs are in %s", study->keep ? "the" : "failed",
                      study->folder);
    else if (points->len > 0)
        remove_point_folders(study->folder);
}
