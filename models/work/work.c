#include "models/work/work.h"

#include "base/checksum.h"
#include "models/network/network.h"
#include "models/node/cache.h"
#include "models/node/kinds.h"
#include "models/slots.h"

#include <math.h>

/* Ranks that outnumber the cores take turns, as under Linux. A long job's turns are longer. */
#define TURN (3 * TIME_MILLISECOND)
enum { MOST_TURNS = 256, MOST_DRAWN_STALLS = 64 };

/* A host that has ranks. */
struct host {
    int ranks;
    struct slots cores;
    int ranks_by_cache[];
};

struct job {
    struct host *host;
    int cores;
    sim_time left, turn;
    struct callback done;
};

static struct host **hosts;
static uint64_t *draws; /* how many each rank has made */
static bool is_like_host;
static struct pool jobs = POOL_OF(struct job);

void work_init(const struct platform *platform, int ranks)
{
    hosts = g_new0(struct host *, (gsize)platform_host_count(platform));
    draws = g_new0(uint64_t, (gsize)ranks);
    is_like_host = platform_is_built_in(platform);
}

bool work_is_like_host(void)
{
    return is_like_host;
}

static const struct node_kind *kind_of(struct place place)
{
    return node_kinds.of_host[place.host];
}

void work_add_rank(struct place place)
{
    struct host **host = &hosts[place.host];
    if (!*host)
        *host = g_malloc0(sizeof **host + (size_t)kind_of(place)->caches * sizeof(int));
    (*host)->ranks++;
    (*host)->ranks_by_cache[node_home_of(place).cache]++;
}

double work_miss_share(struct place place, int64_t working_set)
{
    const struct settings *settings = &kind_of(place)->settings;
    const struct host *host = hosts[place.host];
    double own_core = MIN((double)kind_of(place)->example->cores / host->ranks, 1);
    double room = (double)settings->node_core_cache_size * own_core +
                  (double)settings->node_cache_size * CACHE_USABLE_SHARE /
                      host->ranks_by_cache[node_home_of(place).cache];
    return working_set > 0 ? MAX(1 - room / (double)working_set, 0) : 1;
}

static double missed_bytes(struct place place, const struct work *work)
{
    return work->traffic > 0 ? (double)work->traffic * work_miss_share(place, work->working_set)
                             : 0;
}

/* The built-in platform's cores have the memory of the machine that measured the work, unless the
 * user says otherwise. */
sim_time work_lone_time(struct place place, const struct work *work)
{
    if (work->traffic == 0 && work->pages == 0)
        return work->time;
    const struct settings *settings = &kind_of(place)->settings;
    bool has_rate = SETTING_IS_CHOSEN(settings, node_core_stream_bandwidth);
    if (is_like_host && !has_rate && !SETTING_IS_CHOSEN(settings, node_page_time))
        return work->time;
    double rate =
        has_rate ? settings->node_core_stream_bandwidth : 2 * settings->node_copy_bandwidth;
    return time_from_seconds(time_to_seconds(MAX(work->time - work->memory_time, 0)) +
                             missed_bytes(place, work) / rate +
                             (double)work->pages * time_to_seconds(settings->node_page_time));
}

bool work_has_noise(struct place place)
{
    const struct settings *settings = &kind_of(place)->settings;
    return settings->node_variation > 0 || settings->node_stall_time > 0;
}

/* With mean 1. It follows from the seed, the rank and a count, so not from the order of events. */
static double draw_exponential(struct place place)
{
    uint64_t words[] = {(uint64_t)kind_of(place)->settings.node_seed, (uint64_t)place.rank,
                        draws[place.rank]++};
    uint64_t bits = checksum_add_word(checksum_add(0, words, sizeof words), 1);
    return -log(1 - ldexp((double)(bits >> 11), -53));
}

/* Of very many pauses only the last are drawn. */
static double draw_stalls(struct place place, double expected)
{
    double count = floor(MAX(expected - MOST_DRAWN_STALLS, 0));
    double left = MIN(expected - count, MOST_DRAWN_STALLS + 1);
    while ((left -= draw_exponential(place)) > 0)
        count++;
    return count;
}

sim_time work_with_noise(struct place place, sim_time time)
{
    if (!work_has_noise(place))
        return time;
    const struct settings *settings = &kind_of(place)->settings;
    double seconds =
        time_to_seconds(time) * (1 + settings->node_variation * draw_exponential(place));
    if (settings->node_stall_time > 0)
        seconds += time_to_seconds(settings->node_stall_time) *
                   draw_stalls(place, (double)time / (double)MAX(settings->node_stall_interval, 1));
    return time_from_seconds(seconds);
}

static bool lacks_cores(struct place place)
{
    return hosts[place.host]->ranks > kind_of(place)->example->cores;
}

bool work_is_shared(struct place place, const struct work *work)
{
    return lacks_cores(place) || missed_bytes(place, work) >= 1;
}

static callback_function run_turn, end_turn;

static void ask_for_core(struct job *job)
{
    slots_take(&job->host->cores, job->cores, CAUSE_COMPUTE, CALLBACK(run_turn, job));
}

static void run_turn(void *arg)
{
    struct job *job = arg;
    sim_time turn = MIN(job->left, job->turn);
    job->left -= turn;
    engine_after(turn, CAUSE_COMPUTE, CALLBACK(end_turn, job));
}

static void end_turn(void *arg)
{
    struct job *job = arg;
    slots_give(&job->host->cores);
    if (job->left > 0) {
        ask_for_core(job);
        return;
    }
    struct callback done = job->done;
    pool_give(&jobs, job);
    callback_run(done);
}

void work_start(struct place place, const struct work *work, sim_time time, struct callback done)
{
    struct join *join = join_open(done);
    int64_t missed = (int64_t)missed_bytes(place, work);
    if (missed > 0)
        network_send(&(struct transfer){place, place, missed, .traffic = TRAFFIC_COMPUTING,
                                        .arrived = join_branch(join)});
    struct job *job = pool_take(&jobs);
    *job =
        (struct job){hosts[place.host], kind_of(place)->example->cores, time,
                     lacks_cores(place) ? MAX(TURN, time / MOST_TURNS) : time, join_branch(join)};
    ask_for_core(job);
    join_close(join);
}
