/* `farside record`. */
#include "base/child.h"
#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/prefix.h"
#include "cli/command.h"
#include "replay/import/source.h"
#include "replay/recorder/part.h"
#include "sim/overwrite.h"

#include <errno.h>
#include <unistd.h>

/* LD_PRELOAD splits at spaces, so it gets the bare name. */
static char **environment_for(const char *library, const char *folder)
{
    g_autofree char *name = g_path_get_basename(library), *home = g_path_get_dirname(library);
    char **environment = g_environ_setenv(g_get_environ(), PART_FOLDER_VARIABLE, folder, TRUE);
    child_prepend_path(&environment, "LD_PRELOAD", name);
    child_prepend_path(&environment, "LD_LIBRARY_PATH", home);
    return environment;
}

/* The command may be told the trace's name too, so an earlier trace is not taken for its input. */
static bool spare_inputs(char **words, const char *library, char *trace, GError **error)
{
    return overwrite_check(&(struct sim_options){0}, NULL, (char *[]){trace, NULL}, error) &&
           (source_starts_like_trace(trace) || overwrite_spare_scripts(words, error)) &&
           overwrite_spare(library, error);
}

static int record(char **words, const char *library, char *trace)
{
    g_autoptr(GError) error = NULL;
    if (!spare_inputs(words, library, trace, &error) || !output_check(trace, &error))
        return command_fail(error);
    g_autofree char *absolute = path_anchor(trace, NULL);
    g_autofree char *folder = g_strconcat(absolute, ".ranks-XXXXXX", NULL);
    bool readable = access(library, R_OK) == 0;
    if (!readable || !g_mkdtemp(folder)) {
        message_print("cannot use %s: %s", readable ? folder : library, g_strerror(errno));
        return EXIT_FAILURE;
    }
    g_auto(GStrv) environment = environment_for(library, folder);
    int status = 0;
    struct source source;
    /* A run that is stopped by a signal still leaves its trace. */
    bool ran = child_run(&(struct child){words, .environment = environment}, &status, &error);
    status = child_exit_status(status);
    if (!ran || !source_open(&source, folder, &error) || !source_save(&source, trace, &error)) {
        rmdir(folder); /* if it holds anything, that is worth keeping */
        command_fail(error);
        return status ? status : EXIT_FAILURE;
    }
    path_remove_tree(folder);
    int ranks = trace_reader_ranks(source.reader);
    bool whole = g_strcmp0(trace_reader_value(source.reader, "outcome"), "ok") == 0;
    message_print("recorded %d rank%s in %s%s", ranks, ranks == 1 ? "" : "s", trace,
                  whole ? "" : ", up to where the run stopped");
    source_close(&source);
    return status || whole ? status : EXIT_FAILURE;
}

int command_record(int argc, char **argv)
{
    g_autofree char *trace = NULL, *library = NULL;
    const GOptionEntry entries[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &trace,
                                     "The trace to write, in a folder that every node sees",
                                     "TRACE"},
                                    {"library", 0, 0, G_OPTION_ARG_FILENAME, &library,
                                     "A recorder that was built for this machine's MPI", "FILE"},
                                    G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser =
        command_parser("record", "-o TRACE -- COMMAND...",
                       "farside record -o run.trace -- mpiexec -n 4 ./my_program", true);
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!command_parse(parser, &argc, &argv))
        return EXIT_USAGE;
    if (!trace || argc < 2)
        return command_usage_error("give -o TRACE, and the command that starts the run");
    g_autofree char *chosen = library
                                  ? g_canonicalize_filename(library, NULL)
                                  : prefix_path(FARSIDE_LIB_DIR "/recorder/libfarside-recorder.so");
    return record(argv + 1, chosen, trace);
}
