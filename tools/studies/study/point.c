#include "studies/study/point.h"

#include "base/child.h"
#include "base/output.h"
#include "base/path.h"
#include "overlay/overlay.h"
#include "overlay/stamps.h"
#include "studies/study/inputs.h"
#include "summary/json_text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The user's folder, the words, the inputs, whether there are hints, and whether to keep the files.
 * They are byte strings, as paths and arguments need not be UTF-8. */
#define COMMAND_TYPE "(ayaayaaybb)"
#define COMMAND_FORMAT "(^ay^aay^aaybb)"

#define IN_FOLDER(variable, folder, name) \
    g_autofree char *variable = g_build_filename(folder, name, NULL)

bool point_write_command(const char *folder, char **words, char **inputs, const char *romio_hints,
                         bool keep, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_set(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    g_autofree char *origin = g_get_current_dir();
    g_autoptr(GVariant) command = g_variant_ref_sink(
        g_variant_new(COMMAND_FORMAT, origin, words, inputs ? inputs : (char *[]){NULL},
                      romio_hints != NULL, keep));
    g_autofree char *text = g_variant_print(command, FALSE);
    IN_FOLDER(command_path, folder, "command");
    IN_FOLDER(hints_path, folder, "hints");
    return (!romio_hints || output_write(hints_path, romio_hints, error)) &&
           output_write(command_path, text, error);
}

static int open_log(const char *folder, const char *name)
{
    IN_FOLDER(path, folder, name);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

static bool run_command(const char *folder, char **words, struct child child, GKeyFile *result,
                        GError **error)
{
    IN_FOLDER(summary, folder, "summary.json");
    overlay_keep(summary);
    g_auto(GStrv) command =
        WORDS_JOIN(WORDS(child_farside(), words[0], "--summary", summary), words + 1);
    child.words = command;
    int status;
    if (!child_run(&child, &status, error))
        return false;
    g_key_file_set_integer(result, "result", "wait_status", status);
    g_key_file_set_int64(result, "result", "peak_memory", child.used.ru_maxrss * 1024);
    return true;
}

static void point_at_hints(const char *folder, bool has_own)
{
    const char *inherited = g_getenv("ROMIO_HINTS");
    g_autofree char *path = has_own                   ? g_build_filename(folder, "hints", NULL)
                            : inherited && *inherited ? path_anchor(inherited, NULL)
                                                      : NULL;
    if (path)
        g_setenv("ROMIO_HINTS", path, TRUE);
    if (has_own)
        g_unsetenv("MPICH_MPIIO_HINTS");
}

static void remove_in(const char *folder, const char *const *names)
{
    for (; *names; names++) {
        IN_FOLDER(path, folder, *names);
        path_remove_tree(path);
    }
}

static bool enter_folder(const char *path, GError **error)
{
    g_setenv("PWD", path, TRUE);
    return chdir(path) == 0 || error_set(error, "cannot enter %s: %s", path, g_strerror(errno));
}

/* With inputs, the command runs in a folder that has nothing else. */
static bool run_in_view(const char *folder, const char *origin, char **words, char **inputs,
                        bool keep, GKeyFile *result, GError **error)
{
    remove_in(folder, (const char *[]){"summary.json", "stamps", "files", "scratch", NULL});
    IN_FOLDER(scratch, folder, "scratch");
    IN_FOLDER(narrowed, scratch, "inputs");
    IN_FOLDER(stamps, folder, "stamps");
    IN_FOLDER(files, folder, "files");
    g_autofree char *studies = g_path_get_dirname(folder);
    struct overlay_options view = {OVERLAY_POINT, scratch, studies, stamps, keep ? files : NULL};
    struct child streams = {.in = open("/dev/null", O_RDONLY | O_CLOEXEC),
                            open_log(folder, "stdout"),
                            open_log(folder, "stderr")};
    if (streams.out < 0 || streams.err < 0 || g_mkdir_with_parents(narrowed, 0777) != 0)
        return error_set(error, "cannot write in %s: %s", folder, g_strerror(errno));
    if (!enter_folder(*inputs ? narrowed : origin, error) || !overlay_enter(&view, error))
        return false;
    bool ran =
        inputs_bring(origin, inputs, error) && run_command(folder, words, streams, result, error);
    bool left = overlay_leave(ran ? error : NULL);
    path_remove_tree(scratch);
    return ran && left;
}

bool point_execute(const char *given, GError **error)
{
    /* Without links, as the view knows it. */
    g_autofree char *folder = realpath(given, NULL);
    if (!folder)
        return error_set(error, "cannot find %s: %s", given, g_strerror(errno));
    IN_FOLDER(command_path, folder, "command");
    IN_FOLDER(result_path, folder, "result");
    g_autofree char *text = NULL, *origin = NULL;
    if (!g_file_get_contents(command_path, &text, NULL, error))
        return false;
    g_autoptr(GVariant) command =
        g_variant_parse(G_VARIANT_TYPE(COMMAND_TYPE), text, NULL, NULL, error);
    if (!command)
        return error_prefix(error, "%s: ", command_path);
    g_auto(GStrv) words = NULL, inputs = NULL;
    gboolean has_hints, keep;
    g_variant_get(command, COMMAND_FORMAT, &origin, &words, &inputs, &has_hints, &keep);
    point_at_hints(folder, has_hints);

    g_autoptr(GKeyFile) result = g_key_file_new();
    g_autoptr(GError) trouble = NULL;
    if (!run_in_view(folder, origin, words, inputs, keep, result, &trouble))
        g_key_file_set_string(result, "result", "trouble", trouble->message);
    g_autofree char *stored = g_key_file_to_data(result, NULL, NULL);
    return output_write(result_path, stored, error);
}

/* The last thing that Farside said, or NULL. */
static char *last_complaint(const char *folder)
{
    static const char prefix[] = "farside: ";
    IN_FOLDER(path, folder, "stderr");
    g_autofree char *log = NULL;
    const char *line = g_file_get_contents(path, &log, NULL, NULL) ? g_strrstr(log, prefix) : NULL;
    return line ? g_utf8_make_valid(line + strlen(prefix), -1) : NULL;
}

static char *explain_failure(const struct point *point, int wait_status)
{
    if (WIFSIGNALED(wait_status))
        return g_strdup_printf("ended by signal: %s%s", g_strsignal(WTERMSIG(wait_status)),
                               point->killed ? ", as happens when memory runs out" : "");
    if (point->summary && json_object_has_member(point->summary, "error"))
        return g_strdup(json_object_get_string_member(point->summary, "error"));
    if (point->summary)
        return g_strdup("a check failed, or an output could not be written; see the run's stderr");
    char *complaint = last_complaint(point->folder);
    return complaint ? complaint
                     : g_strdup_printf("exited with status %d", WEXITSTATUS(wait_status));
}

static bool has_outcome(const struct point *point, const char *outcome)
{
    return point->summary &&
           g_str_equal(json_object_get_string_member_with_default(point->summary, "outcome", ""),
                       outcome);
}

static bool was_interrupted(const struct point *point, int wait_status)
{
    if (WIFSIGNALED(wait_status))
        return WTERMSIG(wait_status) == SIGINT || WTERMSIG(wait_status) == SIGTERM;
    return has_outcome(point, "interrupted");
}

static void read_times(struct point *point)
{
    JsonObject *summary = point->summary;
    point->seconds = json_object_get_double_member(summary, "predicted_seconds");
    point->durable_seconds = json_object_get_double_member_with_default(
        summary, "durable_seconds",
        json_object_has_member(summary, "durable_error") ? INFINITY : NAN);
}

/* A script around the program may hide the exit status. */
static bool ended_well(const struct point *point, int wait_status)
{
    return wait_status == 0 && has_outcome(point, "ok");
}

void point_read_result(struct point *point)
{
    IN_FOLDER(path, point->folder, "result");
    g_autoptr(GKeyFile) result = g_key_file_new();
    if (!g_key_file_load_from_file(result, path, G_KEY_FILE_NONE, NULL))
        return;
    int wait_status = g_key_file_get_integer(result, "result", "wait_status", NULL);
    point->finished = true;
    IN_FOLDER(summary, point->folder, "summary.json");
    point->summary = json_text_load(summary);
    point->peak_memory = g_key_file_get_int64(result, "result", "peak_memory", NULL);
    point->killed = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL;
    point->failure = g_key_file_get_string(result, "result", "trouble", NULL);
    if (!point->failure && !ended_well(point, wait_status))
        point->failure = explain_failure(point, wait_status);
    if (point->failure)
        point->failure[strcspn(point->failure, "\n")] = '\0';
    else
        read_times(point);
    if (was_interrupted(point, wait_status))
        point_forget_result(point);
}

bool point_has_kept_files(const struct point *point)
{
    IN_FOLDER(path, point->folder, "files");
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

GPtrArray *point_load_stamps(const struct point *point)
{
    IN_FOLDER(path, point->folder, "stamps");
    return stamps_load(path);
}

void point_forget_result(struct point *point)
{
    IN_FOLDER(path, point->folder, "result");
    unlink(path);
    g_free(point->failure);
    g_clear_pointer(&point->summary, json_object_unref);
    *point = (struct point){.folder = point->folder};
}

void point_free(void *arg)
{
    struct point *point = arg;
    g_free(point->failure);
    g_clear_pointer(&point->summary, json_object_unref);
    g_free(point->folder);
    g_free(point);
}
