#include "launch/launch.h"

#include "base/child.h"
#include "base/message.h"
#include "base/prefix.h"
#include "base/shell.h"
#include "launch/binary.h"
#include "launch/foresight.h"
#include "launch/lfs.h"
#include "launch/others.h"
#include "launch/script.h"
#include "launch/timekeeper.h"
#include "overlay/overlay.h"
#include "preload/loader/launch.h"
#include "sim/files.h"
#include "sim/overwrite.h"
#include "sim/receipt.h"
#include "sim/sim.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* By its whole path, as a script may set another LD_LIBRARY_PATH. LD_PRELOAD splits at spaces, so a
 * folder that has one goes by a descriptor of the launcher's. */
static char *library_for_preload(const char *folder)
{
    return strchr(folder, ' ') ? g_strdup_printf("/proc/%d/fd/%d/" LAUNCH_LIBRARY, getpid(),
                                                 open(folder, O_PATH | O_CLOEXEC))
                               : g_build_filename(folder, LAUNCH_LIBRARY, NULL);
}

/* The user's own preloads come first, so that a profiling layer sees the program's calls. */
static void preload(char ***environment, const char *folder)
{
    g_autofree char *library = library_for_preload(folder);
    const char *users = g_environ_getenv(*environment, "LD_PRELOAD");
    g_autofree char *value = g_strconcat(users ? users : "", users ? ":" : "", library, NULL);
    *environment = g_environ_setenv(*environment, "LD_PRELOAD", value, TRUE);
}

static char *quote_options(const struct sim_options *options)
{
    g_auto(GStrv) words = sim_options_to_words(options);
    GString *text = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(text, "%s ", quoted);
    }
    return g_string_free(text, FALSE);
}

static char **make_environment(const struct sim_options *options, const char *receipt)
{
    g_autofree char *quoted = quote_options(options);
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *libraries = prefix_path(FARSIDE_LIB_DIR);
    char **environment = g_get_environ();
    environment = g_environ_setenv(environment, LAUNCH_OPTIONS, quoted, TRUE);
    environment = g_environ_setenv(environment, LAUNCH_FOLDER, folder, TRUE);
    environment = g_environ_setenv(environment, LAUNCH_RECEIPT, receipt, TRUE);
    environment = g_environ_unsetenv(environment, LAUNCH_LAYOUTS);
    environment = g_environ_unsetenv(environment, LAUNCH_OTHERS);
    environment = g_environ_unsetenv(environment, LAUNCH_COMMONS);
    environment = g_environ_unsetenv(environment, LAUNCH_OTHER_LAUNCHER);
    /* A rank stands for one core, and idle threads must not spin while other ranks run. */
    environment = g_environ_setenv(environment, "OMP_NUM_THREADS", "1", FALSE);
    environment = g_environ_setenv(environment, "OMP_WAIT_POLICY", "passive", FALSE);
    child_prepend_path(&environment, "LD_LIBRARY_PATH", libraries);
    preload(&environment, libraries);
    return environment;
}

/* Linux allows one variable 128 KiB. Without it, the run goes by the program's own arguments. */
static void pass_command(char ***environment, char **words)
{
    enum { MOST_BYTES = 64 << 10 };
    g_autofree char *command = shell_join(words);
    if (strlen(command) <= MOST_BYTES)
        *environment = g_environ_setenv(*environment, LAUNCH_COMMAND, command, TRUE);
}

/* They are taken off the end of `words`. */
static bool pass_others(char ***environment, char **words, char **command, GError **error)
{
    char **rest = command + others_begin_at(command);
    g_autofree char *others = others_describe(rest, error);
    if (!others)
        return false;
    *environment = g_environ_setenv(*environment, LAUNCH_OTHERS, others, TRUE);
    for (char **word = words + g_strv_length(words) - g_strv_length(rest); *word; word++)
        g_clear_pointer(word, g_free);
    return true;
}

static int explain_end(const char *name, int status, bool simulated)
{
    int code = child_exit_status(status);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        message_print("the run was killed (SIGKILL), most likely because memory ran out\n  %s",
                      MESSAGE_MEMORY_ADVICE);
    else if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE)
        message_print("%s was ended by a signal: %s", name, g_strsignal(WTERMSIG(status)));
    else if (!simulated && code != EXIT_SUCCESS)
        message_print("%s ended with status %d before any MPI program had started", name, code);
    else if (!simulated)
        message_print("%s is not an MPI program and started none, so nothing was simulated\n"
                      "  a program must call MPI, and be linked dynamically to MPICH or built "
                      "with smpicc",
                      name);
    return simulated || code != EXIT_SUCCESS ? code : EXIT_FAILURE;
}

/* Without it the loader would only warn, and the program would run on the real MPICH. */
static bool check_library(GError **error)
{
    g_autofree char *path = prefix_path(FARSIDE_LIB_DIR "/" LAUNCH_LIBRARY);
    if (strpbrk(path, ":;"))
        return error_set(error,
                         "the loader cannot search %s, as it has a ':' or ';' in it; move "
                         "Farside to another folder",
                         path);
    return access(path, R_OK) == 0 ||
           error_set(error, "%s is missing; build or install Farside again", path);
}

static int fail(const GError *error)
{
    message_print("%s", error->message);
    return EXIT_FAILURE;
}

int launch_program(const struct sim_options *options, char **wrapper, char **command)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(binary) program = binary_find_program(command[0], &error);
    if (!program || !check_library(&error) || !overwrite_check(options, command, NULL, &error) ||
        !overwrite_spare_words(wrapper, &error))
        return fail(error);
    g_auto(GStrv) words =
        WORDS_JOIN(wrapper, WORDS(wrapper ? program->path : command[0]), command + 1);

    g_autofree char *receipt = child_shared_file("farside-receipt");
    g_auto(GStrv) environment = make_environment(options, receipt);
    pass_command(&environment, words);
    bool is_alone = !command[others_begin_at(command)];
    if (!is_alone && !pass_others(&environment, words, command, &error))
        return fail(error);
    struct foresight ahead = wrapper || !is_alone ? (struct foresight){.local_files = LOCAL_NOWHERE}
                                                  : foresee(options, program);
    if (ahead.has_lustre)
        lfs_offer(&environment);
    /* The view begins here, so that it holds for a script around the program too. */
    if (sim_will_discard(options) && !sim_files_discard(&error))
        return fail(error);
    /* The nodes' disks outlast each of a script's programs. */
    if (ahead.local_files != LOCAL_NOWHERE && overlay_kind() == OVERLAY_NONE)
        sim_files_enter_nodes(ahead.local_files, NULL);
    struct timekeeper keeper =
        ahead.times_children ? timekeeper_start(options, &environment) : (struct timekeeper){0};
    struct child child = {words, wrapper ? NULL : program->path, environment,
                          .same_addresses = true};
    int status;
    if (!child_run(&child, &status, &error))
        return fail(error);
    g_autoptr(JsonObject) commands = timekeeper_finish(keeper);
    g_autoptr(GArray) entries = receipt_read(receipt);
    if (!script_report(entries, commands, options, command[0], &error) || !overlay_leave(&error))
        return fail(error);
    return explain_end(command[0], status, entries->len > 0);
}
