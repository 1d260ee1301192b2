#include "launch/timekeeper.h"

#include "base/child.h"
#include "base/shell.h"
#include "launch/seating.h"
#include "preload/loader/launch.h"
#include "rank/children/children.h"
#include "rank/children/supervision.h"
#include "sim/receipt.h"
#include "sim/script_layouts.h"
#include "sim/sim.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define STRIDE (10 * TIME_MILLISECOND)

static bool has_news, script_has_ended;
static struct engine_mark script_end;
static const char *layouts;
static struct commons *commons;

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
    has_news = true;
}

static void note_birth(void)
{
}

static void note_end(struct rank *rank, G_GNUC_UNUSED siginfo_t info)
{
    script_has_ended = true;
    script_end = engine_mark();
    children_dismiss(rank);
}

/* Ends early when a command has done something. It goes from event to event, so that it leaves none
 * of its own at which the programs would have to stop. */
static void run_until(sim_time deadline)
{
    has_news = false;
    do
        rank_delay(MIN(deadline, engine_next_time()) - engine_now(), CAUSE_COMPUTE);
    while (!has_news && engine_now() < deadline && MIN(deadline, engine_next_time()) != TIME_NEVER);
}

/* The commands wait for a terminal or the network, say. That is free, unless a sleep passes. */
static void let_real_time_pass(void)
{
    if (!children_resume_set_aside())
        g_usleep(STRIDE / TIME_MICROSECOND);
    if (!children_catch_up() && children_wait_for_time(rank_current))
        run_until(engine_now() + STRIDE);
}

static void take_step(void)
{
    sim_time due = children_next_program();
    if (engine_next_time() == engine_now()) {
        run_until(engine_now());
    } else if (due <= engine_now()) {
        seating_update();
        children_release_program();
    } else if (due != TIME_NEVER ||
               (children_are_busy(rank_current) && engine_next_time() != TIME_NEVER)) {
        run_until(due);
    } else {
        let_real_time_pass();
    }
}

static int keep_time(G_GNUC_UNUSED void *unused)
{
    static const struct children_parents parents = {never, always, tell, note_birth, note_end};
    seating_begin(commons);
    children_set_parents(&parents);
    children_take_script();
    children_catch_up();
    while (!script_has_ended)
        take_step();
    engine_mark_resume(script_end, CAUSE_COMPUTE);
    commons_close();
    return EXIT_SUCCESS;
}

/* The script decides what a signal does, and its programs give any message about the options. */
static int simulate_script(const struct sim_options *given, const char *receipt)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    if (!freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr))
        return EXIT_FAILURE;
    /* Only that model's next event is known ahead. */
    g_auto(GStrv) sets = WORDS_JOIN(given->sets, WORDS("network.model=queue"));
    struct sim_options options = {.ranks = given->ranks,
                                  .ranks_per_node = given->ranks_per_node,
                                  .hostfile = given->hostfile,
                                  .platform = given->platform,
                                  .sets = sets,
                                  .smpi_placement = given->smpi_placement};
    struct sim_job job = {"the script", 1, .first_host = -1, .program.main = keep_time};
    receipt_sign(receipt, 0);
    return sim_run(&(struct sim_request){&options, .command_end = "", .jobs = &job, .job_count = 1,
                                         .only_keeps_time = true});
}

struct timekeeper timekeeper_start(const struct sim_options *options, char ***environment)
{
    layouts = g_environ_getenv(*environment, LAUNCH_LAYOUTS);
    g_autofree char *shared = commons_make();
    struct timekeeper keeper = {.receipt = child_shared_file("farside-script")};
    if (!(commons = commons_open(shared)) || !supervision_make_pipes(NULL))
        return keeper;
    keeper.id = fork();
    if (keeper.id == 0)
        _exit(simulate_script(options, keeper.receipt));
    keeper.id = MAX(keeper.id, 0);
    if (keeper.id && !supervision_watch_script(NULL))
        kill(keeper.id, SIGKILL);
    *environment = g_environ_setenv(*environment, LAUNCH_COMMONS, shared, TRUE);
    return keeper;
}

JsonObject *timekeeper_finish(struct timekeeper keeper)
{
    g_autofree char *receipt = keeper.receipt;
    if (!keeper.id)
        return NULL;
    TEMP_FAILURE_RETRY(waitpid(keeper.id, NULL, 0));
    g_autoptr(GArray) entries = receipt_read(receipt);
    JsonObject *summary =
        entries->len == 2 ? g_array_index(entries, struct receipt_entry, 1).summary : NULL;
    if (summary && json_object_has_member(summary, "durable_seconds"))
        json_object_set_double_member(summary, "durable_seconds",
                                      MAX(json_object_get_double_member(summary, "durable_seconds"),
                                          time_to_seconds(commons->durable)));
    return summary ? json_object_ref(summary) : NULL;
}
