#include "event/rank.h"
#include "base/message.h"
#include "models/work/work.h"
#include "rank/image.h"
#include "rank/internal.h"
#include "rank/loop.h"
#include "rank/processes.h"
#include "rank/stack.h"
#include "rank/stretch.h"

#include <errno.h>

PER_PROCESS struct rank *rank_current;
struct rank *rank_table;

static int rank_count;
static const struct platform *machine;
static const struct settings *chosen;
static const struct rank_runtime *runtime;
static char *first_folder;
static bool shared_memory;
static void (*fetch_state)(int index), (*fetch_further_state)(int index);

void ranks_set_runtime(const struct rank_runtime *new_runtime)
{
    runtime = new_runtime;
}

const struct rank_runtime *ranks_runtime(void)
{
    return runtime;
}

bool ranks_run_programs(void)
{
    return runtime != NULL;
}

bool ranks_init(int count, const struct platform *platform, const struct settings *settings,
                GError **error)
{
    rank_table = pool_table((size_t)count, sizeof *rank_table);
    if (!rank_table)
        return error_set(error, "there is not enough memory for %d ranks", count);
    rank_count = count;
    machine = platform;
    chosen = settings;
    first_folder = g_get_current_dir();
    work_init(platform, count);
    return compute_init(settings, error) && (!runtime || runtime->choose_isolation(error)) &&
           stacks_init(count, settings, error) && (!runtime || runtime->init(error));
}

bool ranks_launch(GError **error)
{
    if (!ranks_are_processes)
        return true;
    if (!processes_start(runtime->make_process, error))
        return false;
    runtime->begin_at_home();
    return true;
}

int ranks_count(void)
{
    return rank_count;
}

const struct settings *ranks_settings(void)
{
    return chosen;
}

const struct platform_host *rank_host(const struct rank *rank)
{
    return platform_host(machine, rank->place.host);
}

char *rank_describe(const struct rank *rank)
{
    return g_strdup_printf("rank %d (%s)", rank->place.rank, rank_host(rank)->name);
}

void ranks_expect(void (*fetch)(int index), void (*fetch_further)(int index))
{
    fetch_state = fetch;
    fetch_further_state = fetch_further;
}

void rank_expect(const struct prefetch *prefetch, void *subject)
{
    rank_current->expected = prefetch;
    rank_current->subject = subject;
}

static void fetch_subject(const void *arg)
{
    const struct rank *rank = arg;
    if (rank->expected)
        fetch_bytes(rank->subject, rank->expected->bytes);
}

static void fetch_from_subject(const void *arg)
{
    const struct rank *rank = arg;
    if (rank->expected && rank->expected->fetch)
        rank->expected->fetch(rank->subject);
}

static void fetch_for_fiber(const void *arg)
{
    const struct rank *rank = arg;
    fetch_subject(rank);
    if (fetch_state)
        fetch_state(rank->place.rank);
    if (rank->next_input)
        fetch_bytes(rank->next_input, 2 * CACHE_LINE);
    image_fetch(rank);
    stack_fetch(rank->place.rank, rank->fiber.context);
}

static void fetch_further_for_fiber(const void *arg)
{
    const struct rank *rank = arg;
    fetch_from_subject(rank);
    if (fetch_further_state)
        fetch_further_state(rank->place.rank);
}

static void resume(void *arg);

static void resume_after(struct rank *rank, sim_time duration, enum cause cause)
{
    static const struct prefetch fiber = {sizeof *rank, fetch_for_fiber, fetch_further_for_fiber};
    static const struct prefetch step = {CACHE_LINE, fetch_subject, fetch_from_subject};
    engine_after(duration, cause, CALLBACK(resume, rank));
    engine_expect(rank->step ? &step : &fiber);
}

/* Returns false after the last step. */
static bool step_waits(struct rank *rank)
{
    engine_set_site(rank->step_site);
    sim_time wait = rank->step(rank->subject);
    if (wait == STACKLESS_DONE)
        rank->step = NULL;
    else if (wait == STACKLESS_BLOCKS)
        rank->blocked = true;
    else
        resume_after(rank, wait, CAUSE_SOFTWARE);
    return wait != STACKLESS_DONE;
}

MOVES void rank_resume(struct rank *rank)
{
    rank->expected = NULL;
    rank_current = rank;
    rank_borrow_memory(rank);
    fiber_resume(&rank->fiber);
    rank_current = NULL;
    if (rank->ended)
        rank_end_event_emit(&(struct rank_end_event){rank->place.rank, rank->status, engine_now()});
}

static void resume(void *arg)
{
    struct rank *rank = arg;
    if (rank->step && step_waits(rank))
        return;
    if (!rank->roams)
        home_move(rank->place.rank);
    rank_resume(rank);
}

static void suspend(void)
{
    struct rank *rank = rank_current;
    int own_errno = errno;
    site_id site = engine.site;
    rank->before_call = 0;
    compute_check_thread();
    stretch_close(SITE_UNKNOWN);
    if (G_UNLIKELY(ranks_are_processes))
        processes_check_stack();
    else if (G_UNLIKELY(stack_has_overflowed(rank->place.rank, __builtin_frame_address(0))))
        stack_fail(rank_describe(rank), site_describe(site), "at or before this call");
    if (runtime && !rank->roams)
        runtime->suspend();
    fiber_yield(&rank->fiber);
    if (runtime && !rank->roams)
        runtime->resume();
    engine_set_site(site);
    errno = own_errno;
}

/* A sleep does not know the call that will follow it, so it is first put down to the last one. */
static void move_own_time_to(site_id site)
{
    struct path_part own = {CAUSE_COMPUTE, engine.site, rank_current->before_call};
    if (own.duration > 0 && own.site != site)
        engine_move_part(own, site);
}

void rank_reach_call(site_id site)
{
    if (G_UNLIKELY(rank_current->debt.calls))
        rank_catch_up(site);
    move_own_time_to(site);
    engine_set_site(site);
    stretch_close(site);
    rank_settle();
    rank_current->before_call = 0;
}

void rank_exit(int status)
{
    rank_enter_simulator();
    rank_settle();
    if (rank_current->before_call > 0)
        move_own_time_to(site_of_text("the end of the program"));
    loop_end();
    rank_current->status = status;
    rank_current->ended = true;
    suspend();
    g_assert_not_reached();
}

static void run_program(void *arg)
{
    const struct rank *rank = arg;
    if (runtime)
        runtime->resume();
    errno = 0;
    /* Only a real program computes. Anything else says what it spends. */
    if (runtime)
        rank_enter_program();
    rank_exit(rank->program.main(rank->program.arg));
}

static void begin(void *arg)
{
    struct rank *rank = arg;
    fiber_init(&rank->fiber, stack_prepare(rank->place.rank), stack_size(),
               CALLBACK(run_program, rank));
    resume(rank);
}

void rank_start(struct place place, sim_time when, struct rank_program program)
{
    struct rank *rank = rank_at(place.rank);
    *rank = (struct rank){.place = place, .program = program};
    work_add_rank(place);
    engine_at(when, CAUSE_COMPUTE, CALLBACK(begin, rank));
}

void rank_block(void)
{
    rank_current->blocked = true;
    suspend();
}

void rank_wake(struct rank *rank)
{
    if (!rank->blocked)
        return;
    rank->blocked = false;
    /* The queue looks ahead only at events that have others before them. */
    if (!engine_has_more_now() && !rank->step)
        fetch_for_fiber(rank);
    resume_after(rank, 0, CAUSE_SOFTWARE);
}

void rank_delay(sim_time duration, enum cause cause)
{
    resume_after(rank_current, duration, cause);
    suspend();
}

void rank_run_stackless(stackless_step *step, const struct prefetch *prefetch, void *subject)
{
    struct rank *rank = rank_current;
    rank_expect(prefetch, subject);
    rank->step = step;
    rank->step_site = engine.site;
    if (step_waits(rank))
        suspend();
    rank->expected = NULL;
}

static void end_wait(void *waiting)
{
    rank_wake(g_steal_pointer((struct rank **)waiting));
}

void rank_wait(struct wait_list *list, sim_time deadline, enum cause cause)
{
    struct rank *waiting = rank_current;
    struct waiter *waiter = wait_list_add(list, CALLBACK(end_wait, &waiting));
    if (deadline != TIME_NEVER)
        waiter_set_deadline(waiter, deadline, cause);
    while (waiting)
        rank_block();
}

void rank_join(struct join *join)
{
    if (join->pending > 0)
        rank_wait(&join->waiters, TIME_NEVER, CAUSE_SOFTWARE);
}

const char *rank_working_folder(void)
{
    const char *own = runtime ? runtime->working_folder() : NULL;
    return own ? own : first_folder;
}

void rank_touch_memory(void *bytes, size_t size, bool write)
{
    if (runtime)
        runtime->touch(bytes, size, write);
}

void rank_spend_on_files(void)
{
    runtime->spend_on_files();
}

void rank_give_notices(void)
{
    runtime->give_notices();
}

void ranks_flush_output(void)
{
    if (runtime)
        runtime->flush_output();
}

void ranks_note_shared_memory(void)
{
    shared_memory = true;
}

bool ranks_share_memory(void)
{
    return shared_memory || !ranks_settings()->rank_privatize;
}
