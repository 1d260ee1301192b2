/* How the predicted time splits, as a mean over ranks, and the count and time of each call. */
#include "event/posix.h"
#include "event/rank.h"
#include "summary/activity.h"
#include "summary/observer.h"

static const struct {
    const char *key, *label;
} names[ACTIVITY_COUNT] = {{"compute", "compute"},
                           {"rma", "RMA"},
                           {"io", "I/O"},
                           {"other_mpi", "other MPI"},
                           {"waiting", "waiting"}};

/* Sums over all ranks, in picoseconds, which could overflow an integer. */
static double sums[ACTIVITY_COUNT];
static struct {
    int64_t count;
    double time;
} calls[CALL_ID_COUNT];

/* For each rank: up to when its time has been counted, and whether it is in a call. */
static struct rank_state {
    sim_time counted_until;
    bool in_call;
} * ranks;

/* Outside MPI a rank only computes, sleeps or uses files, so a gap in its time is POSIX I/O. */
static void count_gap(struct rank_state *rank, sim_time until)
{
    if (until > rank->counted_until)
        sums[IN_IO] += (double)(until - rank->counted_until);
    rank->counted_until = until;
}

static void on_burst(const struct burst_event *event, void *context)
{
    (void)context;
    struct rank_state *rank = &ranks[event->rank];
    if (rank->in_call)
        return;
    count_gap(rank, event->start);
    sums[COMPUTING] += (double)event->duration;
    rank->counted_until += event->duration;
}

static void on_posix(const struct posix_event *event, void *context)
{
    if (event->computing > 0)
        on_burst(&(struct burst_event){event->rank, .start = event->start, event->computing},
                 context);
}

static void on_call_begin(const struct call_begin_event *event, void *context)
{
    (void)context;
    count_gap(&ranks[event->rank], event->time);
    ranks[event->rank].in_call = true;
}

static void on_call_end(const struct call_end_event *event, void *context)
{
    (void)context;
    sums[activity_of_call(event)] += (double)(event->end - event->start - event->waiting);
    ranks[event->rank] = (struct rank_state){event->end, false};
    calls[event->call->id].count++;
    calls[event->call->id].time += (double)(event->end - event->start);
}

static void on_rank_end(const struct rank_end_event *event, void *context)
{
    (void)context;
    count_gap(&ranks[event->rank], event->time);
}

static bool start(const struct run_description *run, GError **error)
{
    (void)error;
    ranks = g_new0(struct rank_state, (size_t)run->ranks);
    for (const struct run_job *job = run->jobs; job < run->jobs + run->job_count; job++)
        for (int rank = 0; rank < job->ranks; rank++)
            ranks[job->first_rank + rank].counted_until = job->start;
    burst_event_observe(on_burst, NULL);
    posix_event_observe(on_posix, NULL);
    call_begin_event_observe(on_call_begin, NULL);
    call_end_event_observe(on_call_end, NULL);
    rank_end_event_observe(on_rank_end, NULL);
    return true;
}

static double mean_seconds(double sum, const struct run_description *run)
{
    return sum / run->ranks / (double)TIME_SECOND;
}

static JsonObject *calls_as_json(const struct run_description *run)
{
    JsonObject *all = json_object_new();
    for (int id = 0; id < CALL_ID_COUNT; id++) {
        if (calls[id].count == 0)
            continue;
        JsonObject *call = json_object_new();
        json_object_set_int_member(call, "count", calls[id].count);
        json_object_set_double_member(call, "mean_rank_seconds", mean_seconds(calls[id].time, run));
        json_object_set_object_member(all, call_rows[id].name, call);
    }
    return all;
}

static bool finish(const struct run_description *run, struct run_result *result, GError **error)
{
    (void)error;
    /* A run that was cut short may have ranks in the middle of a burst. */
    for (int rank = 0; rank < run->ranks; rank++)
        sums[COMPUTING] -= (double)MAX(ranks[rank].counted_until - result->predicted, 0);
    sums[COMPUTING] = MAX(sums[COMPUTING], 0);
    /* The rest is waiting: for other ranks' calls, or for the last rank to end. */
    double whole = (double)result->predicted * run->ranks, rest = whole;
    for (int share = 0; share < WAITING; share++)
        rest -= sums[share];
    sums[WAITING] = MAX(rest, 0);

    JsonObject *split = json_object_new();
    g_string_append(result->text, "  time:");
    for (int share = 0; share < ACTIVITY_COUNT; share++) {
        json_object_set_double_member(split, names[share].key, mean_seconds(sums[share], run));
        g_string_append_printf(result->text, "%s %s %.0f%%", share ? "," : "", names[share].label,
                               whole > 0 ? 100 * sums[share] / whole : 0);
    }
    g_string_append_c(result->text, '\n');
    json_object_set_object_member(result->summary, "time_split_seconds", split);
    json_object_set_object_member(result->summary, "calls", calls_as_json(run));
    return true;
}

OBSERVER(time_split, 5, start, finish);
