#include "rank/stretch.h"

#include "base/home.h"
#include "models/work/work.h"
#include "rank/data_use.h"
#include "rank/internal.h"
#include "rank/loop.h"
#include "rank/measure/denoise.h"
#include "rank/measure/host.h"
#include "rank/measure/stopwatch.h"

/* In nanoseconds. A tiny stretch is taken as it is. */
enum { TINY = 40, IDLE_TURN = 1000 };

/* A place is a call site, with a count of the unnamed ends of stretches since. */
enum { UNNAMED_ENDS = 4 };

PER_PROCESS bool stretch_is_open;
static PER_PROCESS struct origin *origin;
static PER_PROCESS bool is_cold, is_fresh;

void stretch_resume(void)
{
    is_fresh = !stretch_is_open;
    if (!stretch_is_open) {
        stretch_is_open = true;
        origin = origin_at(rank_current->origin);
        is_cold = (origin->time > TINY || origin->stretches == 0) && data_use_prepare(origin);
        stopwatch_reset(origin_is_long(origin));
    }
    stopwatch_start();
}

double stretch_usual_time(void)
{
    return is_fresh ? origin->time : 0;
}

void stretch_pause(void)
{
    stopwatch_stop();
}

double ranks_host_speed(void)
{
    const struct settings *settings = ranks_settings();
    bool is_stated = SETTING_IS_CHOSEN(settings, compute_host_speed) ||
                     settings->compute_mode == COMPUTE_OFF || work_is_like_host();
    return is_stated ? settings->compute_host_speed : host_speed();
}

double ranks_borrowed_speed(void)
{
    bool is_borrowed = compute_is_measured() && work_is_like_host() &&
                       !SETTING_IS_CHOSEN(ranks_settings(), compute_host_speed);
    return is_borrowed ? host_speed() : 0;
}

static sim_time on_core_of(const struct rank *rank, double nanoseconds)
{
    return time_from_seconds(nanoseconds * 1e-9 * ranks_host_speed() / rank_host(rank)->speed);
}

void stretch_add(double seconds)
{
    struct work *debt = &rank_current->debt.work;
    debt->time = MIN(debt->time + on_core_of(rank_current, seconds * 1e9), TIME_LIMIT);
}

void stretch_add_pages(struct rank *rank, int64_t pages)
{
    sim_time time = on_core_of(rank, host_touch_time(pages));
    rank->debt.work.time += time;
    rank->debt.work.memory_time += time;
    rank->debt.work.pages += pages;
}

static void owe(double time, int64_t pages, struct data_use use)
{
    struct work *debt = &rank_current->debt.work;
    double memory_time = use.time + host_touch_time(pages);
    debt->time += on_core_of(rank_current, time);
    debt->memory_time += on_core_of(rank_current, MIN(memory_time, time));
    debt->traffic += use.traffic;
    debt->working_set = MAX(debt->working_set, use.working_set);
    debt->pages += pages;
}

static uint32_t place_after(uint32_t place, site_id site)
{
    if (site != SITE_UNKNOWN)
        return site * UNNAMED_ENDS;
    return place % UNNAMED_ENDS < UNNAMED_ENDS - 1 ? place + 1 : place;
}

/* The turns of a loop that only waits are as long as its polls, whether played or skipped. */
static bool is_free(double time)
{
    return (time < IDLE_TURN && loop_only_waits()) ||
           time * TIME_NANOSECOND < (double)ranks_settings()->compute_threshold;
}

void stretch_finish(site_id site)
{
    struct lap lap = stopwatch_read();
    double time = (double)lap.nanoseconds;
    stretch_is_open = false;
    rank_current->origin = place_after(rank_current->origin, site);
    if (is_free(time))
        return;
    struct data_use use = {0};
    if (time > TINY || origin->time > TINY) {
        struct habit *habit = habit_of(origin, rank_current->origin);
        time = data_use_end_sample(origin, habit, time, lap.pages);
        if (ranks_settings()->compute_denoise)
            time = denoise(habit->denoiser, rank_current->place.rank, time,
                           (struct hindrance){lap.shared_ends, is_cold});
        habit->last_time = time;
        use = data_use_of(origin, habit, time, lap.pages);
    }
    origin_remember(origin, time, use.touched);
    owe(time, lap.pages, use);
}
