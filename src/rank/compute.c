/* The time that a rank spends in its own program. */
#include "base/message.h"
#include "event/rank.h"
#include "rank/footprint.h"
#include "rank/internal.h"
#include "rank/loop.h"

#include <time.h>

/* The wall clock is cheap to read, and the thread's own clock is not. So a stretch is timed by the
 * wall, and only a long one is corrected for the time that the host gave to other processes. */
enum { LONG_STRETCH_NS = 50000, STALE_REFERENCE_NS = 500000 };

/* Reads of a standing clock that are free, and how many may pass before other ranks get a turn. */
enum { FREE_READS = 100, READS_PER_TURN = 4096 };

/* About what they take on Linux. */
#define CLOCK_READ_TIME (20 * TIME_NANOSECOND)
#define YIELD_TIME TIME_MICROSECOND

__thread bool rank_in_program;
volatile uint64_t rank_simulator_entries;

static __thread bool main_thread __attribute__((tls_model("initial-exec")));
static __thread bool other_thread_inside __attribute__((tls_model("initial-exec")));
static bool threads_expected;
static GMutex simulator_lock;

static const struct settings *settings;
static bool measuring;
static int64_t stretch_began;
static struct reference {
    int64_t wall, own;
} reference;

bool compute_init(const struct settings *chosen, GError **error)
{
    settings = chosen;
    measuring = settings->compute_mode == COMPUTE_MEASURED;
    main_thread = true;
    return settings->compute_host_speed > 0 ||
           error_set(error, "compute.host_speed must be above 0; compute.mode=off makes "
                            "computing free");
}

bool rank_is_main_thread(void)
{
    return main_thread;
}

void ranks_expect_threads(void)
{
    threads_expected = true;
}

bool compute_has_threads(void)
{
    return threads_expected;
}

static int64_t read_nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void begin_stretch(void)
{
    stretch_began = read_nanoseconds(CLOCK_MONOTONIC);
    if (stretch_began - reference.wall > STALE_REFERENCE_NS) {
        reference.own = read_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        reference.wall = stretch_began = read_nanoseconds(CLOCK_MONOTONIC);
    }
}

void compute_restart_stretch(void)
{
    bool in_program = rank_in_program;
    rank_in_program = false; /* which would give the simulated clock */
    if (measuring)
        begin_stretch();
    rank_in_program = in_program;
}

static void end_stretch(void)
{
    int64_t now = read_nanoseconds(CLOCK_MONOTONIC);
    int64_t length = now - stretch_began;
    if (length > LONG_STRETCH_NS) {
        struct reference last = reference;
        reference = (struct reference){now, read_nanoseconds(CLOCK_THREAD_CPUTIME_ID)};
        length -= MAX((now - last.wall) - (reference.own - last.own), 0);
    }
    if (length > 0 && length * TIME_NANOSECOND >= settings->compute_threshold)
        rank_add_computing((double)length * 1e-9);
}

static bool other_thread_enters(void)
{
    if (other_thread_inside)
        return false;
    g_mutex_lock(&simulator_lock);
    return other_thread_inside = true;
}

bool rank_enter_simulator(void)
{
    if (!rank_in_program)
        return G_UNLIKELY(!main_thread) && other_thread_enters();
    rank_in_program = false;
    rank_simulator_entries++;
    /* The time of following a stretch is not the program's. */
    if (G_UNLIKELY(footprint_followed))
        footprint_stop();
    else if (measuring)
        end_stretch();
    if (G_UNLIKELY(threads_expected))
        g_mutex_lock(&simulator_lock);
    return true;
}

void rank_enter_program(void)
{
    if (G_UNLIKELY(threads_expected || !main_thread)) {
        other_thread_inside = false;
        g_mutex_unlock(&simulator_lock);
        if (!main_thread)
            return;
    }
    if (measuring)
        begin_stretch();
    rank_in_program = true;
    if (G_UNLIKELY(rank_current->debt.notices))
        rank_give_notices();
    else if (G_UNLIKELY(loops_proving))
        loop_enter_program();
}

static void spend(struct burst_event burst)
{
    if (burst.duration <= 0)
        return;
    burst.rank = rank_current->place.rank;
    burst.start = engine_now();
    burst_event_emit(&burst);
    if (!rank_current->polls_window || burst.duration >= TIME_MILLISECOND) {
        loop_bursts.count++;
        loop_bursts.last_end = MAX(loop_bursts.last_end, burst.start + burst.duration);
    }
    sim_time before_call = rank_current->before_call + burst.duration;
    rank_delay(burst.duration, CAUSE_COMPUTE);
    rank_current->before_call = before_call;
}

static sim_time time_for_flops(const struct rank *rank, double flops)
{
    return flops > 0 ? time_from_seconds(flops / rank_host(rank)->speed) : 0;
}

struct burst_event rank_burst_of_flops(const struct rank *rank, double flops)
{
    return (struct burst_event){
        .kind = BURST_COMPUTE, .duration = time_for_flops(rank, flops), .flops = flops};
}

void rank_compute_flops(double flops)
{
    loop_work(rank_burst_of_flops(rank_current, flops), spend);
}

void rank_compute_time(sim_time duration)
{
    loop_work((struct burst_event){.kind = BURST_COMPUTE, .duration = duration}, spend);
}

void rank_sleep(sim_time duration)
{
    loop_work((struct burst_event){.kind = BURST_SLEEP, .duration = duration}, spend);
}

void rank_yield(void)
{
    struct loop_skip skip = loop_step(LOOP_YIELDS, engine_now(), TIME_LIMIT);
    spend((struct burst_event){.kind = BURST_SLEEP, .duration = YIELD_TIME + skip.duration});
}

void rank_pause_for_threads(void)
{
    enum { MICROSECONDS = 20 };
    g_mutex_unlock(&simulator_lock);
    g_usleep(MICROSECONDS);
    g_mutex_lock(&simulator_lock);
}

void rank_add_computing(double seconds)
{
    if (measuring)
        rank_current->debt.flops += seconds * settings->compute_host_speed;
}

void rank_forget_computing(void)
{
    rank_current->debt.flops = 0;
}

void compute_check_thread(void)
{
    if (G_UNLIKELY(!main_thread))
        message_fatal("%s, %s: a thread other than the main one communicates through MPI\n"
                      "  Farside provides MPI_THREAD_FUNNELED; make the call on the main thread",
                      rank_describe(rank_current), site_describe(caller_last_site()));
}

void rank_settle(void)
{
    compute_check_thread();
    struct rank_debt *debt = &rank_current->debt;
    if (debt->flops == 0 && debt->reading == 0 && !debt->files)
        return;
    struct rank_debt owed = *debt;
    debt->flops = 0;
    debt->reading = 0;
    rank_compute_flops(owed.flops);
    spend((struct burst_event){.kind = BURST_COMPUTE, .duration = owed.reading});
    if (debt->files)
        rank_spend_on_files();
}

sim_time rank_read_clock(void)
{
    struct rank_debt *debt = &rank_current->debt;
    if (G_UNLIKELY(debt->files) && main_thread)
        rank_settle();
    sim_time now = engine_now() + time_for_flops(rank_current, debt->flops) + debt->reading;
    debt->idle_reads = now == debt->last_read ? debt->idle_reads + 1 : 1;
    sim_time step = settings->compute_clock_time;
    if (step == 0 && debt->idle_reads > FREE_READS)
        step = CLOCK_READ_TIME;
    step += loop_step(LOOP_READS_CLOCK, now, TIME_LIMIT).duration;
    debt->reading += step;
    debt->last_read = now + step;
    if (debt->idle_reads % READS_PER_TURN == 0 && main_thread && !threads_expected)
        rank_settle();
    return loop_clock_reading(debt->last_read);
}
