#include "event/rank.h"
#include "base/message.h"
#include "rank/image.h"
#include "rank/internal.h"
#include "rank/stack.h"

#include <errno.h>

struct rank *rank_current;

static struct rank *ranks;
static int rank_count;
static const struct platform *machine;
static const struct settings *chosen;
static const struct rank_runtime *runtime;
static char *first_folder;
static bool shared_memory;

void ranks_set_runtime(const struct rank_runtime *new_runtime)
{
    runtime = new_runtime;
}

bool ranks_init(int count, const struct platform *platform, const struct settings *settings,
                GError **error)
{
    ranks = g_try_new0(struct rank, (size_t)count);
    if (!ranks)
        return error_set(error, "there is not enough memory for %d ranks", count);
    rank_count = count;
    machine = platform;
    chosen = settings;
    first_folder = g_get_current_dir();
    return compute_init(settings, error) && stacks_init(count, settings, error) &&
           (!runtime || runtime->init(error));
}

int ranks_count(void)
{
    return rank_count;
}

struct rank *rank_at(int index)
{
    return &ranks[index];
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

static void resume(void *arg)
{
    struct rank *rank = rank_current = arg;
    stack_warm(rank->place.rank, rank->fiber.context);
    rank_borrow_memory(rank);
    fiber_resume(&rank->fiber);
    rank_current = NULL;
    if (rank->ended)
        rank_end_event_emit(&(struct rank_end_event){rank->place.rank, rank->status, engine_now()});
}

static void suspend(void)
{
    struct rank *rank = rank_current;
    int own_errno = errno;
    site_id site = engine.site;
    compute_check_thread();
    if (G_UNLIKELY(stack_has_overflowed(rank->place.rank, __builtin_frame_address(0))))
        stack_fail(rank_describe(rank), site_describe(site), "at or before this call");
    if (runtime)
        runtime->suspend();
    fiber_yield(&rank->fiber);
    if (runtime)
        runtime->resume();
    engine_set_site(site);
    errno = own_errno;
}

void rank_exit(int status)
{
    rank_enter_simulator();
    rank_settle();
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
    engine_at(when, CAUSE_COMPUTE, CALLBACK(begin, rank));
}

void rank_block(void)
{
    rank_current->state = RANK_BLOCKED;
    suspend();
}

void rank_wake(struct rank *rank)
{
    if (rank->state != RANK_BLOCKED)
        return;
    rank->state = RANK_BUSY;
    engine_soon(CALLBACK(resume, rank));
    engine_expect(rank->fiber.context);
}

void rank_delay(sim_time duration, enum cause cause)
{
    engine_after(duration, cause, CALLBACK(resume, rank_current));
    engine_expect(__builtin_frame_address(0));
    suspend();
}

struct rank_wait rank_wait_begin(void)
{
    return (struct rank_wait){rank_current, 0};
}

static void count_down(void *arg)
{
    struct rank_wait *wait = arg;
    if (--wait->pending == 0)
        rank_wake(wait->rank);
}

struct callback rank_wait_callback(struct rank_wait *wait)
{
    wait->pending++;
    return CALLBACK(count_down, wait);
}

void rank_wait_end(struct rank_wait *wait)
{
    while (wait->pending > 0)
        rank_block();
}

const char *rank_working_folder(void)
{
    const char *own = runtime ? runtime->working_folder() : NULL;
    return own ? own : first_folder;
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
    return shared_memory;
}
