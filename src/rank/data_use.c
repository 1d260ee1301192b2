#include "rank/data_use.h"

#include "models/work/work.h"
#include "rank/internal.h"
#include "rank/measure/host.h"
#include "rank/measure/survey.h"
#include "rank/stack.h"

#include <errno.h>

enum {
    PAGE = 4096,
    LEAST_HELD_GLOBALS = 128 * 1024, /* smaller ones are copied at each switch, and so are warm */
    SPARE_WARMING = 2,               /* bytes for each nanosecond, beyond what a stretch touches */
    WARMED_ONE_IN = 5,
    MOST_FRESH_SAMPLES = 3,   /* that leave an origin its claim to a first one */
    FASTEST_CACHE = 250,      /* bytes for each nanosecond */
    SIMILAR = 2,              /* times within this factor stand for the same data */
    SAMPLE_DELAY = 400000,    /* the most by which a sample slows its stretch */
    FREE_SAMPLING = 20000000, /* the time that samples may take, */
    SAMPLING_PART = 16,       /* and this part of the time of computing beyond it */
};

static PER_PROCESS const struct origin *sampled; /* while a sample is under way */

static struct {
    double computed, spent, last_cost;
} sampling;

static struct holdings *own_holdings(void)
{
    struct rank *rank = rank_current;
    if (rank->holdings)
        return rank->holdings;
    rank->holdings = g_new0(struct holdings, 1);
    struct range part;
    for (size_t i = 0; !range_is_empty(part = image_part(i)); i++)
        if (range_length(part) >= LEAST_HELD_GLOBALS)
            holdings_add(rank->holdings, part);
    return rank->holdings;
}

static void change_holdings(void (*change)(struct holdings *, struct range), const void *bytes,
                            size_t size)
{
    if (!rank_current || !compute_is_measured())
        return;
    bool in_program = rank_in_program;
    rank_in_program = false; /* this allocates too */
    change(own_holdings(), (struct range){(int64_t)bytes, (int64_t)bytes + (int64_t)size});
    rank_in_program = in_program;
}

void rank_gain_memory(const void *bytes, size_t size)
{
    change_holdings(holdings_add, bytes, size);
}

void rank_lose_memory(const void *bytes, size_t size)
{
    if (size >= HOLDINGS_LEAST_BLOCK)
        change_holdings(holdings_remove, bytes, size);
}

/* The limits are glibc's; see M_MMAP_THRESHOLD in mallopt(3). */
bool rank_maps_block(size_t size, bool is_freed)
{
    enum { LEAST_MAPPED = 128 << 10, ALWAYS_MAPPED = 32 << 20 };
    struct holdings *holdings = rank_current->holdings;
    if (size < LEAST_MAPPED || !compute_is_measured() || (holdings && size <= holdings->heap_block))
        return false;
    if (is_freed && holdings && size < ALWAYS_MAPPED)
        holdings->heap_block = size;
    return true;
}

static void hold_stack(void)
{
    struct range frames = {(int64_t)__builtin_frame_address(0),
                           (int64_t)stack_top(rank_current->place.rank)};
    if (range_length(frames) >= HOLDINGS_LEAST_BLOCK)
        holdings_add(own_holdings(), frames);
}

/* What the rank goes through before it comes to the same bytes again. */
static int64_t working_set(int64_t touched)
{
    return MAX(touched, MIN(own_holdings()->bytes, habits_touched()));
}

/* Whether a stretch that touches so much is timed in the host's cache. What the modelled core
 * cannot hold is not worth loading, and stays there only if all ranks' data does. */
static bool is_timed_warm(int64_t touched)
{
    int64_t set = working_set(touched);
    return set <= host_cache_room() / ranks_count() ||
           (set <= host_cache_room() && work_miss_share(rank_current->place, set) < 0.5);
}

/* Other ranks have pushed out of the host's cache what this rank's own core would still hold. Its
 * first stretch after theirs may be too short to pay for loading all that. Returns whether the
 * stretch is left cold all the same: beyond the core's own cache, warming it takes half as long
 * again, so only some are warmed. */
static bool warm_cache(const struct origin *origin)
{
    static const struct rank *warm_rank;
    static int64_t warm_bytes, large_sets;
    int64_t most = (int64_t)(1.125 * origin->touched + SPARE_WARMING * origin->time);
    if (warm_rank != rank_current)
        warm_bytes = 0;
    warm_rank = rank_current;
    if (most <= 2 * warm_bytes || !rank_current->holdings ||
        (origin->touched > 0 && !is_timed_warm((int64_t)origin->touched)))
        return false;
    warm_bytes = most;
    if (origin->touched > (double)host_core_cache_size() && large_sets++ % WARMED_ONE_IN != 0)
        return true;
    holdings_warm(rank_current->holdings, MIN(most, host_cache_room()));
    return false;
}

/* An origin's first sample may draw on the time that all ranks will spend there. Later ones grow
 * rarer, and leave half of the allowance to other origins. */
static bool can_afford_sample(const struct origin *origin)
{
    double allowed = FREE_SAMPLING + sampling.computed / SAMPLING_PART;
    if (origin->samples == 0)
        allowed += origin->time * ranks_count() / SAMPLING_PART;
    else if (origin->stretches >> origin->samples < 2)
        return false;
    else
        allowed /= 2;
    return sampling.spent + sampling.last_cost <= allowed;
}

/* What sampling costs, with the program's errno kept, to the end of the block. */
struct expense {
    int64_t start;
    int own_errno;
};

static void count_expense(const struct expense *expense)
{
    double cost = (double)(host_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - expense->start);
    sampling.last_cost = 2 * cost;
    sampling.spent += cost;
    errno = expense->own_errno;
}

#define SAMPLING \
    __attribute__((cleanup(count_expense))) \
    G_GNUC_UNUSED struct expense expense = {host_nanoseconds(CLOCK_THREAD_CPUTIME_ID), errno}

bool data_use_prepare(struct origin *origin)
{
    bool is_long = origin_is_long(origin);
    if (is_long)
        hold_stack();
    bool is_cold = warm_cache(origin);
    sampled = NULL;
    if (origin->wants_sample && is_long && !compute_has_threads() && can_afford_sample(origin)) {
        SAMPLING;
        origin->samples++;
        origin->wants_sample = false; /* from the ranks that compute beside this one */
        sampled = survey_begin(own_holdings()) ? origin : NULL;
    }
    return is_cold;
}

/* The most bytes that a core reads in that time. */
static double most_read(int64_t touched, double time)
{
    return time * (is_timed_warm(touched) ? FASTEST_CACHE : 2e-9 * host_stream_bandwidth());
}

/* The time of a stretch that touches its pages for the first time says nothing of later ones. */
static bool is_fresh(int64_t fresh_pages, double time)
{
    return host_touch_time(fresh_pages) > time / 8;
}

/* Pages that go by faster than a core can read them are touched in few places: in one, for all that
 * is known. */
double data_use_end_sample(struct origin *origin, struct habit *habit, double time,
                           int64_t fresh_pages)
{
    sampling.computed += time;
    if (sampled != origin)
        return time;
    sampled = NULL;
    SAMPLING;
    struct survey_result found = survey_end(fresh_pages);
    if (habit->last_time > 0)
        time = CLAMP(habit->last_time, time - SAMPLE_DELAY, time);
    int64_t touched = found.touched, written = MIN(found.changed, touched);
    if ((double)touched > most_read(touched, time))
        touched = MAX(touched / (PAGE / CACHE_LINE), written);
    bool fresh = is_fresh(fresh_pages, time);
    habit_add_sample(habit, (struct memory_sample){fresh ? 0 : MAX(time, 1), touched, written});
    origin->wants_sample = time < HABIT_LONG;
    origin->samples -= fresh && habit->sample_count <= MOST_FRESH_SAMPLES;
    return time;
}

/* More time than the sample's is taken for more bytes. So is less for fewer, unless a warm cache
 * explains it. Neither gives more than a core could read. */
static double scale_of(struct memory_sample sample, double time)
{
    double scale = sample.time > 0 ? time / sample.time : 1;
    bool differs = scale > SIMILAR || (scale * SIMILAR < 1 && !is_timed_warm(sample.touched));
    return MIN(most_read(sample.touched, time) / (double)sample.touched, differs ? scale : 1);
}

struct data_use data_use_of(struct origin *origin, const struct habit *habit, double time,
                            int64_t fresh_pages)
{
    struct memory_sample sample = habit_nearest_sample(habit, time);
    bool is_similar = time <= SIMILAR * sample.time && sample.time <= SIMILAR * time;
    if (time >= HABIT_LONG && !is_similar)
        origin->wants_sample |= habit->sample_count == 0 || !is_fresh(fresh_pages, time);
    if (sample.touched == 0)
        return (struct data_use){0};
    double scale = scale_of(sample, time);
    int64_t touched = MIN((int64_t)((double)sample.touched * scale), own_holdings()->bytes);
    double traffic = (double)(sample.touched + sample.written) * scale;
    return (struct data_use){touched, (int64_t)traffic, working_set(touched),
                             is_timed_warm(touched) ? 0 : traffic / host_stream_bandwidth() * 1e9};
}
