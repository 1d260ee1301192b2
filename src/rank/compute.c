/* The time that a rank spends in its own program. */
#include "base/home.h"
#include "base/message.h"
#include "event/rank.h"
#include "models/work/work.h"
#include "rank/aside.h"
#include "rank/footprint.h"
#include "rank/internal.h"
#include "rank/loop.h"
#include "rank/stretch.h"

/* Reads of a standing clock that are free, and how many may pass before other ranks get a turn. */
enum { FREE_READS = 100, READS_PER_TURN = 4096 };

/* Less computing is carried over to the next call, to save an event. */
#define LEAST_SPENT (100 * TIME_NANOSECOND)

/* About what they take on Linux. */
#define CLOCK_READ_TIME (20 * TIME_NANOSECOND)
#define YIELD_TIME TIME_MICROSECOND

__thread bool rank_in_program;
PER_PROCESS volatile uint64_t rank_simulator_entries;

static __thread bool main_thread __attribute__((tls_model("initial-exec")));
static __thread bool other_thread_inside __attribute__((tls_model("initial-exec")));
static PER_PROCESS bool threads_expected;
static PER_PROCESS GMutex simulator_lock;

static const struct settings *settings;
static bool measuring;

bool compute_init(const struct settings *chosen, GError **error)
{
    settings = chosen;
    measuring = settings->compute_mode == COMPUTE_MEASURED;
    main_thread = true;
    return settings->compute_host_speed > 0 ||
           error_set(error, "compute.host_speed must be above 0; compute.mode=off makes "
                            "computing free");
}

void compute_join(void)
{
    main_thread = true;
}

bool rank_is_main_thread(void)
{
    return main_thread;
}

void ranks_expect_threads(void)
{
    if (aside_is_offered || (rank_in_program && rank_current->debt.calls)) {
        rank_enter_simulator();
        rank_catch_up(SITE_UNKNOWN);
        g_mutex_lock(&simulator_lock);
        threads_expected = true;
        rank_enter_program();
    }
    threads_expected = true;
}

bool compute_is_measured(void)
{
    return measuring && ranks_run_programs();
}

bool compute_has_threads(void)
{
    return threads_expected;
}

void compute_restart_stretch(void)
{
    bool in_program = rank_in_program;
    rank_in_program = false; /* which would give the simulated clock */
    if (measuring)
        stretch_resume();
    rank_in_program = in_program;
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
        stretch_pause();
    if (G_UNLIKELY(threads_expected))
        g_mutex_lock(&simulator_lock);
    if (G_UNLIKELY(aside_is_offered))
        aside_withdraw();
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
        stretch_resume();
    if (G_UNLIKELY(aside_is_on) && !threads_expected && !rank_current->debt.notices &&
        !loops_proving)
        aside_offer();
    rank_in_program = true;
    if (G_UNLIKELY(rank_current->debt.notices))
        rank_give_notices();
    else if (G_UNLIKELY(loops_proving))
        loop_enter_program();
}

static void emit_and_count(const struct burst_event *burst)
{
    burst_event_emit(burst);
    if (!rank_current->polls_window || burst->duration >= TIME_MILLISECOND) {
        loop_bursts.count++;
        loop_bursts.last_end = MAX(loop_bursts.last_end, burst->start + burst->duration);
    }
}

static void spend(struct burst_event burst)
{
    struct place place = rank_current->place;
    bool computes = burst.kind == BURST_COMPUTE;
    if (burst.duration <= 0 && burst.work.traffic == 0 && burst.work.pages == 0)
        return;
    burst.rank = place.rank;
    burst.start = engine_now();
    if (computes)
        burst.duration = work_with_noise(place, work_lone_time(place, &burst.work));
    sim_time before_call = rank_current->before_call;
    if (computes && work_is_shared(place, &burst.work)) {
        loop_bursts.last_end = MAX(loop_bursts.last_end, burst.start + burst.duration);
        RANK_AWAIT(work_start, place, &burst.work, burst.duration);
        burst.duration = engine_now() - burst.start;
        emit_and_count(&burst);
    } else {
        emit_and_count(&burst);
        rank_delay(burst.duration, CAUSE_COMPUTE);
    }
    rank_current->before_call = before_call + burst.duration;
}

static struct burst_event burst_of(struct work work, double flops)
{
    return (struct burst_event){
        .kind = BURST_COMPUTE, .duration = work.time, .flops = flops, .work = work};
}

struct burst_event rank_burst_of_work(const struct rank *rank, struct work work)
{
    return burst_of(work, time_to_seconds(work.time) * rank_host(rank)->speed);
}

struct burst_event rank_burst_of_flops(const struct rank *rank, double flops)
{
    sim_time time = flops > 0 ? time_from_seconds(flops / rank_host(rank)->speed) : 0;
    return burst_of((struct work){.time = time}, flops);
}

void rank_compute_flops(double flops)
{
    loop_work(rank_burst_of_flops(rank_current, flops), spend);
}

void rank_compute_work(struct work work)
{
    loop_work(rank_burst_of_work(rank_current, work), spend);
}

void rank_compute_time(sim_time duration)
{
    loop_work(burst_of((struct work){.time = duration}, 0), spend);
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
        stretch_add(seconds);
}

void rank_forget_computing(void)
{
    stretch_close(SITE_UNKNOWN);
    rank_current->debt.work = (struct work){0};
    rank_current->debt.prepaid = 0;
}

void compute_prepay(sim_time since)
{
    struct burst_event burst =
        rank_burst_of_work(rank_current, (struct work){.time = engine_now() - since});
    burst.rank = rank_current->place.rank;
    burst.start = since;
    if (burst.duration > 0)
        emit_and_count(&burst);
    rank_current->before_call += burst.duration;
    rank_current->debt.prepaid += burst.duration;
}

/* The part of the work that took that time is done. */
static void close_stretch(struct rank_debt *debt)
{
    if (G_UNLIKELY(debt->calls))
        rank_catch_up(SITE_UNKNOWN);
    stretch_close(SITE_UNKNOWN);
    if (G_LIKELY(debt->prepaid == 0))
        return;
    struct work *work = &debt->work;
    sim_time whole = work_lone_time(rank_current->place, work), paid = MIN(debt->prepaid, whole);
    double left = whole > 0 ? (double)(whole - paid) / (double)whole : 0;
    work->time = (sim_time)((double)work->time * left);
    work->memory_time = (sim_time)((double)work->memory_time * left);
    work->traffic = (int64_t)((double)work->traffic * left);
    work->pages = (int64_t)((double)work->pages * left + 0.5);
    debt->prepaid -= paid;
}

void compute_check_thread(void)
{
    if (G_UNLIKELY(!main_thread))
        message_fatal("%s, %s: a thread other than the main one communicates through MPI\n"
                      "  Farside provides MPI_THREAD_FUNNELED; make the call on the main thread",
                      rank_describe(rank_current), site_describe(rank_current->site));
}

void rank_settle(void)
{
    compute_check_thread();
    struct rank_debt *debt = &rank_current->debt;
    close_stretch(debt);
    if (debt->work.time >= LEAST_SPENT) {
        struct work owed = debt->work;
        debt->work = (struct work){0};
        rank_compute_work(owed);
    }
    if (debt->reading > 0) {
        struct work owed = {.time = debt->reading};
        debt->reading = 0;
        spend(burst_of(owed, 0));
    }
    if (debt->files)
        rank_spend_on_files();
}

sim_time rank_read_clock(void)
{
    struct rank_debt *debt = &rank_current->debt;
    struct place place = rank_current->place;
    if (main_thread)
        close_stretch(debt);
    bool is_open_ended = debt->work.time >= TIME_MICROSECOND && !threads_expected &&
                         (work_is_shared(place, &debt->work) || work_has_noise(place));
    if (G_UNLIKELY(debt->files || is_open_ended) && main_thread)
        rank_settle();
    sim_time now = engine_now() + work_lone_time(place, &debt->work) + debt->reading;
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
