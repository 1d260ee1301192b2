/* Takes over the start of a program that uses MPI, and runs the simulation in place of main. */
#include "base/message.h"
#include "preload/interpose.h"
#include "preload/launch.h"
#include "preload/life.h"
#include "preload/private.h"
#include "sim/sim.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef int main_function(int argc, char **argv, char **environment);

static main_function *program_main;

/* Every library's _init calls this profiling hook before its constructors run. */
INTERPOSE void before_constructors(void) __asm__("__gmon_start__");
INTERPOSE int start_main(main_function *main, int argc, char **argv, void (*init)(void),
                         void (*fini)(void), void (*loader_fini)(void),
                         void *stack_end) __asm__("__libc_start_main");

static bool scanned, simulating;

void before_constructors(void)
{
    if (scanned)
        return;
    scanned = true;
    objects_scan();
    simulating = private_uses_mpich(0);
    if (simulating)
        private_claim(0);
}

bool called_by_rank(void)
{
    return rank_in_program || (rank_current && !rank_is_main_thread());
}

static bool init(GError **error)
{
    return private_make_copies(0, error);
}

static void nothing(void)
{
}

static void flush_output(void)
{
    fflush(stdout);
}

static const char *working_folder(void)
{
    return NULL;
}

static void sign_receipt(void)
{
    const char *path = g_getenv(LAUNCH_RECEIPT);
    int receipt = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (receipt >= 0) {
        dprintf(receipt, ".");
        close(receipt);
    }
}

static bool read_options(struct sim_options *options, GError **error)
{
    const char *text = g_getenv(LAUNCH_OPTIONS);
    char **words = (char *[]){NULL};
    return (!text || !*text || g_shell_parse_argv(text, NULL, &words, error)) &&
           sim_options_from_words(options, words, error);
}

static int simulate(int argc, char **argv, char **environment)
{
    (void)environment;
    static const struct rank_runtime runtime = {init, nothing, nothing, flush_output,
                                                working_folder};
    static struct sim_options options;
    g_autoptr(GError) error = NULL;
    sign_receipt();
    if (!read_options(&options, &error))
        message_fatal("%s: %s", LAUNCH_OPTIONS, error->message);
    ranks_set_runtime(&runtime);
    struct sim_job job = {.name = g_strjoinv(" ", argv),
                          .ranks = options.ranks,
                          .program = life_prepare((struct life_program){program_main, argc, argv})};
    return sim_run(
        &(struct sim_request){.options = &options, .jobs = &job, .job_count = 1, .payload = true});
}

int start_main(main_function *main, int argc, char **argv, void (*old_init)(void),
               void (*fini)(void), void (*loader_fini)(void), void *stack_end)
{
    __typeof__(start_main) *real = dlsym(RTLD_NEXT, "__libc_start_main");
    program_main = main;
    if (!simulating)
        return real(main, argc, argv, old_init, fini, loader_fini, stack_end);
    return real(simulate, argc, argv, NULL, fini, loader_fini, stack_end);
}
