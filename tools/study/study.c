#include "study/study.h"

#include "base/message.h"
#include "replay/source.h"
#include "sim/options.h"
#include "sim/overwrite.h"
#include "study/point.h"
#include "study/runner.h"
#include "study/workspace.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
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

/* The part of a word that may be a path: all of it, or the value of "--option=value". */
static const char *path_in(const char *word)
{
    return g_str_has_prefix(word, "--") && strchr(word, '=') ? strchr(word, '=') + 1 : word;
}

/* A point runs elsewhere, so a path that leads out of the user's folder is made absolute. */
static void add_words(GStrvBuilder *builder, char **words)
{
    for (; *words; words++) {
        const char *path = path_in(*words);
        g_autofree char *full =
            g_str_has_prefix(path, "../") ? g_canonicalize_filename(path, NULL) : g_strdup(path);
        g_autofree char *word = g_strdup_printf("%.*s%s", (int)(path - *words), *words, full);
        g_strv_builder_add(builder, word);
    }
}

/* Adds the words to the sum, with the sizes and times of the files among them, which also join
 * `inputs`. From `arguments` on, an absolute path may be an output, so its file does not count. */
static void stamp_files(char **words, char **arguments, GChecksum *sum, GStrvBuilder *inputs)
{
    for (; words && *words; words++) {
        struct stat status;
        g_checksum_update(sum, (const guchar *)*words, (gssize)strlen(*words) + 1);
        bool may_be_output = arguments && words >= arguments && g_path_is_absolute(path_in(*words));
        if (may_be_output || stat(path_in(*words), &status) != 0)
            continue;
        g_strv_builder_add(inputs, path_in(*words));
        int64_t marks[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        if (S_ISREG(status.st_mode))
            g_checksum_update(sum, (const guchar *)marks, sizeof marks);
    }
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
    for (char **input = study->inputs; input && *input; input++)
        if (!g_file_test(*input, G_FILE_TEST_EXISTS))
            return error_set(error, "--input %s: there is no such file", *input);
    /* Nothing can be made beside a device such as /dev/stdout. */
    g_autofree char *name =
        g_strconcat(g_str_has_prefix(output, "/dev/") ? "farside" : output, ".points", NULL);
    study->folder = g_canonicalize_filename(name, NULL);
    return split_command(study, command, (char *[]){(char *)output, study->report, NULL}, error);
}

struct point *study_point(struct study *study, char **added, const char *romio_hints,
                          GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new(), named = g_strv_builder_new();
    g_strv_builder_add(builder, study->verb);
    add_words(builder, study->options);
    add_words(builder, added);
    add_words(builder, study->rest);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    /* The folder is named after all that is known to decide the result, so a stale one is not
     * found. */
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    char **arguments = words + g_strv_length(words) - g_strv_length(study->rest + 1);
    stamp_files(words, g_str_equal(study->verb, "run") ? arguments : NULL, sum, named);
    stamp_files(study->inputs, NULL, sum, named);
    stamp_files((char *[]){(char *)(romio_hints ? romio_hints : g_getenv("ROMIO_HINTS")), NULL},
                NULL, sum, named);
    g_auto(GStrv) inputs = g_strv_builder_end(named);

    struct point *point = g_new0(struct point, 1);
    point->folder =
        g_strdup_printf("%s/%.*s", study->folder, NAME_LENGTH, g_checksum_get_string(sum));
    point_read_result(point);
    if (point->finished || point_write_command(point->folder, words, study->inputs ? inputs : NULL,
                                               romio_hints, study->keep, error))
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

bool study_run(struct study *study, GPtrArray *points, GError **error)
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
    bool ran = (g_strcmp0(study->runner, "slurm") == 0 ? runner_slurm
                                                       : runner_local)(study, waiting, error);
    if (isatty(STDERR_FILENO))
        message_write("\033[K");
    return ran &&
           (!interrupted || error_set(error, "interrupted; the same command goes on from here"));
}

/* Also those of an earlier study that was interrupted. Whatever else is there is the user's. */
static void remove_point_folders(const char *folder)
{
    g_autofree char *own = g_strdup_printf("^([0-9a-f]{%d}|slurm.*\\.(sh|log))$", NAME_LENGTH);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_regex_match_simple(own, name, 0, 0))
            workspace_remove(path);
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
            workspace_remove(point->folder);
        }
    }
    if (kept)
        message_print("the logs of %s runs are in %s", study->keep ? "the" : "failed",
                      study->folder);
    else if (points->len > 0)
        remove_point_folders(study->folder);
}
