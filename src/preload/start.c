/* Takes over the start of a program that uses MPI, and runs the simulation in place of main. In any
 * other process the library does nothing. */
#include "base/child.h"
#include "base/message.h"
#include "base/prefix.h"
#include "base/shell.h"
#include "overlay/overlay.h"
#include "preload/library.h"
#include "preload/life.h"
#include "preload/loader/interpose.h"
#include "preload/loader/launch.h"
#include "preload/loader/private.h"
#include "preload/posix/standard.h"
#include "preload/process/diversion.h"
#include "preload/process/isolation.h"
#include "preload/process/programs.h"
#include "preload/restart.h"
#include "preload/runtime.h"
#include "preload/stand_in.h"
#include "sim/overwrite.h"
#include "sim/receipt.h"
#include "sim/script_layouts.h"
#include "sim/sim.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int main_function(int argc, char **argv, char **environment);

static PER_PROCESS enum { UNDECIDED, SIMULATING, INERT } state;
static PER_PROCESS main_function *program_main;

static _Noreturn void refuse(const char *problem, const char *advice)
{
    receipt_sign(g_getenv(LAUNCH_RECEIPT), -1);
    message_print("%s %s\n  %s", program_invocation_name, problem, advice);
    _exit(EXIT_FAILURE);
}

static void look_for_late_mpi(void)
{
    size_t first = objects_scan();
    if (private_needs(first, LIBRARY_OPEN_MPI))
        refuse("opens a library that is linked to Open MPI", LAUNCH_REBUILD_ADVICE);
    if (private_needs(first, LIBRARY_MPICH))
        refuse("loads MPI while it runs, and cannot be started again", restart_as_ranks());
}

/* Every library's _init calls this profiling hook, just before its constructors. */
INTERPOSE void before_constructors(void) __asm__("__gmon_start__");

void before_constructors(void)
{
    if (state == SIMULATING) {
        library_before_constructors();
    } else if (state == INERT && restart_is_prepared()) {
        look_for_late_mpi();
    } else if (state == UNDECIDED) {
        objects_scan();
        diversion_prepare();
        bool uses_mpi = private_program_needs(LIBRARY_MPICH) || restart_has_happened();
        state = uses_mpi ? SIMULATING : INERT;
        if (uses_mpi) {
            private_claim(0);
            standard_install();
        }
    }
}

/* A program from smpicc that is started by itself, as configure does, is one quiet rank. */
static bool read_options(struct sim_options *options, GError **error)
{
    const char *text = g_getenv(LAUNCH_OPTIONS);
    options->quiet = !text;
    return !text || sim_options_from_text(options, text, g_getenv(LAUNCH_FOLDER), error);
}

/* NULL unless a script may have set some. */
static char *take_script_layouts(void)
{
    const char *path = g_getenv(LAUNCH_LAYOUTS);
    if (!path)
        return NULL;
    char *layouts;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &layouts, NULL, &error))
        message_fatal("%s: %s", LAUNCH_LAYOUTS, error->message);
    g_autofree char *folder = prefix_path(SCRIPT_LAYOUTS_FOLDER);
    child_drop_path("PATH", folder);
    g_unsetenv(LAUNCH_LAYOUTS);
    return layouts;
}

/* What a rank starts is no part of the simulation. */
static void hide_launcher(void)
{
    g_unsetenv(LAUNCH_OPTIONS);
    g_unsetenv(LAUNCH_COMMAND);
    g_unsetenv(LAUNCH_RECEIPT);
    g_unsetenv(LAUNCH_FOLDER);
    if (!g_getenv("LD_PRELOAD"))
        return;
    g_auto(GStrv) libraries = g_strsplit_set(g_getenv("LD_PRELOAD"), ": ", -1);
    for (char **library = libraries; *library; library++)
        if (g_str_equal(basename(*library), LAUNCH_LIBRARY))
            **library = '\0';
    g_autofree char *others = g_strjoinv(":", libraries);
    g_setenv("LD_PRELOAD", others, TRUE);
}

/* They are read again once the simulator's memory may have become common. */
static void prepare_memory(struct sim_options *options)
{
    g_autoptr(GError) error = NULL;
    struct sim_options first = {0};
    if (!read_options(&first, &error))
        message_fatal("%s: %s", LAUNCH_OPTIONS, error->message);
    if (!isolation_foresee(&first, programs_count_other_ranks(), &error)) {
        message_print("%s", error->message);
        _exit(EXIT_FAILURE);
    }
    read_options(options, NULL);
}

static int count_ranks(const struct sim_options *options)
{
    int others = programs_count_other_ranks();
    return others > 0 && options->ranks >= 0 ? MAX(options->ranks, 1) + others : options->ranks;
}

/* The program is a further one of a job, and this process one of its ranks. */
static _Noreturn void join_job(struct rank *rank, struct life_program program)
{
    hide_launcher();
    life_prepare(program);
    runtime_join(rank);
}

static int simulate(int argc, char **argv, char **environment)
{
    (void)environment;
    static struct sim_options options;
    g_autoptr(GError) error = NULL;
    struct life_program program = {program_main, argc, argv};
    const char *copies = g_getenv(LAUNCH_OTHER_LAUNCHER);
    if (copies && !g_getenv(LAUNCH_RANK) && !g_str_equal(copies, "1"))
        refuse("was started by mpiexec or srun, so each copy would be a whole simulation",
               "leave that launcher out, and give the ranks to Farside: farside run -n N PROGRAM");
    restart_finish();
    struct rank *joining = programs_join();
    if (joining)
        join_job(joining, program);
    struct script_place place = stand_in_begin();
    receipt_sign(g_getenv(LAUNCH_RECEIPT), place.start);
    prepare_memory(&options);
    /* Behind a script, only now are the program's own arguments and standard input known. */
    if (!overwrite_check(&options, argv, NULL, &error)) {
        message_print("%s", error->message);
        _exit(EXIT_FAILURE);
    }
    const char *typed = g_getenv(LAUNCH_COMMAND);
    char *command = typed ? g_strdup(typed) : shell_join(argv);
    const char *layouts = take_script_layouts();
    int ranks = count_ranks(&options);
    programs_note_others();
    hide_launcher();
    ranks_set_runtime(&preload_runtime);
    struct sim_job job = {.name = g_strjoinv(" ", argv),
                          .ranks = ranks,
                          .first_host = -1,
                          .program = life_prepare(program)};
    int status = sim_run(&(struct sim_request){.options = &options,
                                               .command_end = command,
                                               .script_layouts = layouts,
                                               .jobs = &job,
                                               .job_count = 1,
                                               .payload = true,
                                               .end = place.end});
    /* A sanitizer would now take what only the common heap points to for leaks. */
    if (ranks_are_processes)
        _exit(status);
    return status;
}

static void check_program(void)
{
    objects_scan();
    if (private_needs(0, LIBRARY_OPEN_MPI))
        refuse("is linked to Open MPI, whose binary interface is not MPICH's",
               LAUNCH_REBUILD_ADVICE);
    if (state == UNDECIDED && private_program_needs(LIBRARY_MPICH))
        refuse("is built for gprof, which cannot tell ranks apart", "build it again without -pg");
}

/* AddressSanitizer would refuse to come second. */
INTERPOSE const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void)
{
    return "verify_asan_link_order=0";
}

static bool may_be_debugger(void)
{
    static const char name[] = "\0ptrace";
    const struct object *program = object_at(0);
    return memmem(object_address(program, DT_STRTAB), object_number(program, DT_STRSZ), name,
                  sizeof name) != NULL;
}

static void (*unload)(void);

/* Most of the libraries that have destructors are this one's. */
static void unload_for_free(void)
{
    overlay_excuse(true);
    unload();
}

INTERPOSE int start_main(main_function *main, int argc, char **argv, void (*old_init)(void),
                         void (*fini)(void), void (*loader_fini)(void),
                         void *stack_end) __asm__("__libc_start_main");

int start_main(main_function *main, int argc, char **argv, void (*old_init)(void),
               void (*fini)(void), void (*loader_fini)(void), void *stack_end)
{
    overlay_excuse(true);
    __typeof__(start_main) *real = dlsym(RTLD_NEXT, "__libc_start_main");
    check_program();
    program_main = main;
    if (state == SIMULATING)
        return real(simulate, argc, argv, NULL, fini, loader_fini, stack_end);
    restart_prepare(argv);
    int error = errno;
    if (may_be_debugger())
        overlay_leave_script();
    errno = error;
    unload = loader_fini;
    overlay_excuse(false);
    return real(main, argc, argv, old_init, fini, unload ? unload_for_free : NULL, stack_end);
}
