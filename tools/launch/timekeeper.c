#include "launch/timekeeper.h"

#include "base/child.h"
#include "rank/children/children.h"
#include "rank/children/supervision.h"
#include "rank/offspring.h"
#include "sim/receipt.h"
#include "sim/script_layouts.h"
#include "sim/sim.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define STRIDE (10 * TIME_MILLISECOND)

static struct wait_list blocked;
static bool script_has_ended;
static const char *layouts;

static bool never(G_GNUC_UNUSED const struct rank *rank)
{
    return false;
}

static bool always(void)
{
    return true;
}

static void tell(G_GNUC_UNUSED struct rank *rank, G_GNUC_UNUSED struct posix_call cause,
                 G_GNUC_UNUSED bool more_will_come)
{
    if (layouts)
        script_layouts_catch_up(layouts);
    wait_list_signal(&blocked);
}

static void note_birth(void)
{
}

static void note_end(struct rank *rank, G_GNUC_UNUSED siginfo_t info)
{
    script_has_ended = true;
    children_dismiss(rank);
}

/* Commands that are blocked may wait for a terminal or the network. Sleeps must not overtake them,
 * so they pass in real time. */
static void let_real_time_pass(void)
{
    if (!children_resume_set_aside())
        g_usleep(STRIDE / TIME_MICROSECOND);
    if (!children_catch_up() && children_are_busy(rank_current))
        rank_wait(&blocked, engine_now() + STRIDE, CAUSE_COMPUTE);
}

static int keep_time(G_GNUC_UNUSED void *unused)
{
    static const struct children_parents parents = {never, always, tell, note_birth, note_end};
    children_set_parents(&parents);
    children_take_script();
    children_catch_up();
    while (!script_has_ended) {
        if (children_run_program(rank_current))
            rank_wait(&blocked, TIME_NEVER, CAUSE_COMPUTE);
        else if (offspring_are_working())
            rank_wait(&blocked, engine_now() + STRIDE, CAUSE_COMPUTE);
        else
            let_real_time_pass();
    }
    return EXIT_SUCCESS;
}

/* The script decides what a signal does, and its programs give any message about the options. */
static int simulate_script(const struct sim_options *given, const char *receipt)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    if (!freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr))
        return EXIT_FAILURE;
    struct sim_options options = {.ranks = 1,
                                  .hostfile = given->hostfile,
                                  .platform = given->platform,
                                  .sets = given->sets,
                                  .smpi_placement = given->smpi_placement};
    struct sim_job job = {"the script", 1, .first_host = -1, .program.main = keep_time};
    receipt_sign(receipt, 0);
    return sim_run(&(struct sim_request){&options, .command_end = "", .jobs = &job, .job_count = 1,
                                         .only_keeps_time = true});
}

struct timekeeper timekeeper_start(const struct sim_options *options, const char *script_layouts)
{
    layouts = script_layouts;
    struct timekeeper keeper = {.receipt = child_shared_file("farside-script")};
    if (!supervision_make_pipes(NULL))
        return keeper;
    keeper.id = fork();
    if (keeper.id == 0)
        _exit(simulate_script(options, keeper.receipt));
    keeper.id = MAX(keeper.id, 0);
    if (keeper.id && !supervision_watch_script(NULL))
        kill(keeper.id, SIGKILL);
    return keeper;
}

JsonObject *timekeeper_finish(struct timekeeper keeper)
{
    g_autofree char *receipt = keeper.receipt;
    if (!keeper.id)
        return NULL;
    TEMP_FAILURE_RETRY(waitpid(keeper.id, NULL, 0));
    g_autoptr(GArray) entries = receipt_read(receipt);
    return entries->len == 2 && g_array_index(entries, struct receipt_entry, 1).summary
               ? json_object_ref(g_array_index(entries, struct receipt_entry, 1).summary)
               : NULL;
}
