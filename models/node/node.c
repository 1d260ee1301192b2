/* The way of a copy through a node: cores, their caches, memory, and the link between sockets. */
#include "models/node/node.h"

#include "base/fetch.h"
#include "models/node/cache.h"
#include "models/node/kinds.h"

#include <math.h>

enum { PINNED_PAGE = 4096 };

struct core {
    struct pipe pipe;
    struct cache_user user;
};

/* A host on which a copy has been made. Times for a byte are those of one core. */
struct node {
    const struct settings *settings;
    sim_time latency;
    double socket_bandwidth;
    double uncached_time, cached_time, buffered_time;
    GPtrArray *cores; /* each is made at its first use */
    struct cache *caches;
    struct pipe *regions, *socket_links;
};

static struct {
    struct node **nodes; /* for each host */
    double copy_bandwidth;
    sim_time piece_time;
} model;

bool node_init(struct platform *platform, const struct settings *settings, GError **error)
{
    if (!node_kinds_init(platform, settings, error))
        return false;
    model.nodes = g_new0(struct node *, (gsize)platform_host_count(platform));
    model.copy_bandwidth = node_kinds.of_host[0]->settings.node_copy_bandwidth;
    model.piece_time = node_kinds.of_host[0]->settings.node_piece_time;
    return true;
}

sim_time node_copy_time(int64_t bytes, int64_t pieces)
{
    return time_from_seconds((double)bytes / model.copy_bandwidth +
                             (double)MAX(pieces - 1, 0) * time_to_seconds(model.piece_time));
}

/* The host's loopback, where the file gives one, replaces the defaults. */
static double copy_bandwidth(const struct platform_host *host, const struct settings *settings)
{
    return host->loopback_bandwidth > 0 && !SETTING_IS_GIVEN(settings, node_copy_bandwidth)
               ? host->loopback_bandwidth
               : settings->node_copy_bandwidth;
}

/* A core's other rates have defaults that suit only the default of its rate from memory. */
static double rate_or(bool is_chosen, double rate, const struct platform_host *host,
                      const struct settings *settings, double otherwise)
{
    bool has_own_rate =
        host->loopback_bandwidth > 0 || SETTING_IS_GIVEN(settings, node_copy_bandwidth);
    return is_chosen || !has_own_rate ? rate : otherwise;
}

static sim_time copy_latency(const struct platform_host *host, const struct settings *settings)
{
    return host->loopback_latency >= 0 && !SETTING_IS_GIVEN(settings, node_latency)
               ? host->loopback_latency
               : settings->node_latency;
}

static struct pipe *pipes_new(int count, enum node_pipe kind, double bandwidth)
{
    struct pipe *pipes = g_new(struct pipe, (gsize)count);
    for (int i = 0; i < count; i++)
        pipes[i] = pipe_within_node(kind, bandwidth);
    return pipes;
}

static struct node *node_new(int index)
{
    const struct platform_host *host = platform_host(node_kinds.platform, index);
    const struct node_kind *kind = node_kinds.of_host[index];
    const struct settings *settings = &kind->settings;
    double core = copy_bandwidth(host, settings);
    double region = settings->node_memory_bandwidth * kind->sockets / kind->regions;
    if (!SETTING_IS_GIVEN(settings, node_memory_bandwidth))
        region = MAX(region, core);
    /* Computing takes a share of this pipe, so it needs some limit. */
    if (isinf(region) && SETTING_IS_CHOSEN(settings, node_stream_bandwidth))
        region = 1e6 * settings->node_stream_bandwidth;
    double cached = rate_or(SETTING_IS_CHOSEN(settings, node_cache_bandwidth),
                            settings->node_cache_bandwidth, host, settings, core);
    double buffered = rate_or(SETTING_IS_CHOSEN(settings, p2p_node_buffer_bandwidth),
                              settings->p2p_node_buffer_bandwidth, host, settings, INFINITY);
    struct node *node = g_new(struct node, 1);
    *node = (struct node){.settings = settings,
                          .latency = copy_latency(host, settings),
                          .socket_bandwidth = region * kind->regions / kind->sockets,
                          .uncached_time = (double)TIME_SECOND / core,
                          .cached_time = (double)TIME_SECOND / cached,
                          .buffered_time = (double)TIME_SECOND / buffered,
                          .cores = g_ptr_array_new(),
                          .caches = g_new(struct cache, (gsize)kind->caches),
                          .regions = pipes_new(kind->regions, PIPE_MEMORY, region),
                          .socket_links = pipes_new(kind->sockets, PIPE_SOCKET_LINK,
                                                    settings->node_cross_socket_bandwidth)};
    for (int i = 0; i < kind->caches; i++)
        node->caches[i] = (struct cache){
            .pipe = pipe_within_node(PIPE_CACHE, settings->node_shared_cache_bandwidth),
            .size = (double)settings->node_cache_size};
    return node;
}

static struct node *node_of(int host)
{
    return model.nodes[host] ? model.nodes[host] : (model.nodes[host] = node_new(host));
}

/* A core's time for a byte, of which this share is near. */
static double core_time(const struct node *node, double near)
{
    return near * node->cached_time + (1 - near) * node->uncached_time;
}

/* The overheads of a message cover one cache line. */
static bool takes_cores(struct place from, struct place to, int64_t bytes)
{
    return bytes > CACHE_LINE && from.core >= 0 && to.core >= 0;
}

sim_time node_buffering_time(struct place from, struct place to, int64_t bytes)
{
    if (!takes_cores(from, to, bytes))
        return 0;
    const struct node *node = node_of(from.host);
    if (!node->settings->node_core_contention)
        return 0;
    bool near =
        node->settings->node_cache_size > 0 && node_home_of(from).cache == node_home_of(to).cache;
    double core = core_time(node, near);
    return (sim_time)MIN((double)bytes * MAX(core, node->buffered_time), (double)TIME_LIMIT);
}

/* One end of a copy. */
struct side {
    struct core_home home;
    struct cache *cache;
    struct core *core; /* NULL if it does none of the work */
};

/* Each rank copies with a core of its own, also on a host that declares fewer. A core's
 * pipe takes one tick for a byte, so its share of a route is its time for a byte. */
static struct core *core_of(struct node *node, int number, struct cache *cache)
{
    if ((unsigned)number >= node->cores->len)
        g_ptr_array_set_size(node->cores, number + 1);
    struct core **core = (struct core **)&node->cores->pdata[number];
    if (!*core) {
        *core = g_new(struct core, 1);
        **core = (struct core){.pipe = pipe_within_node(PIPE_CORE, (double)TIME_SECOND)};
        cache_add_user(cache, &(*core)->user);
    }
    return *core;
}

static struct side side_of(struct node *node, struct place place, bool works)
{
    struct core_home home = node_home_of(place);
    struct cache *cache = &node->caches[home.cache];
    return (struct side){home, cache, works ? core_of(node, place.core, cache) : NULL};
}

static sim_time latency_between(const struct node *node, struct core_home a, struct core_home b)
{
    return node->latency + (a.socket != b.socket   ? node->settings->node_cross_socket_latency
                            : a.region != b.region ? node->settings->node_cross_region_latency
                            : a.cache != b.cache   ? node->settings->node_cross_cache_latency
                                                   : 0);
}

/* The share that is cached for all the cores that copy. */
static double use_caches(const struct transfer *transfer, const struct side sides[2])
{
    int64_t footprint = MAX(transfer->footprint, 2 * transfer->bytes);
    double cached = sides[0].core || sides[1].core ? 1 : 0;
    for (int i = 0; i < 2; i++)
        if (sides[i].core) {
            double own =
                cache_use(sides[i].cache, &sides[i].core->user, transfer->bytes, footprint);
            cached = MIN(cached, own);
        }
    return cached;
}

sim_time node_own_copy_time(struct place place, int64_t bytes)
{
    if (!takes_cores(place, place, bytes))
        return 0;
    struct node *node = node_of(place.host);
    struct side side = side_of(node, place, true);
    double cached = cache_use(side.cache, &side.core->user, bytes, 2 * bytes);
    return (sim_time)MIN((double)bytes * core_time(node, cached), (double)TIME_LIMIT);
}

/* What is not cached is read in one region and written in the other. What is cached still comes
 * from the other core's cache, unless one core copies bytes that it has copied before. */
static void set_shares(const struct node *node, const struct transfer *transfer,
                       const struct side sides[2], struct route *route)
{
    double cached = use_caches(transfer, sides);
    bool both_work = sides[0].core && sides[1].core, one_cache = sides[0].cache == sides[1].cache;
    double near = one_cache || !(both_work || transfer->fresh) ? cached : 0;
    double core = core_time(node, near);
    if (transfer->pins)
        core += (double)node->settings->p2p_pin_time / PINNED_PAGE;
    route->time_per_byte = both_work ? MAX(core, node->buffered_time) : core;
    route->shares[PIPE_CORE] = (float)route->time_per_byte;
    route->shares[PIPE_CACHE] = both_work && one_cache ? 2 : 1;
    route->shares[PIPE_MEMORY] =
        (float)(1 - cached) / (sides[0].home.region == sides[1].home.region ? 1.0F : 2.0F);
    route->shares[PIPE_SOCKET_LINK] = (float)(1 - near);
}

/* A pipe that would take no time is left out, to save its events. */
static void pass(struct route *route, struct pipe *pipe)
{
    double time_per_byte = pipe->time_per_byte * route_share(route, pipe);
    if (time_per_byte == 0)
        return;
    route->pipes[route->pipe_count++] = pipe;
    if (pipe->link != pipe_link_within_node(PIPE_CORE))
        route->time_per_byte = MAX(route->time_per_byte, time_per_byte);
}

/* The memory's pipe is rated for copies. */
static void route_computing(struct place place, struct route *route)
{
    struct node *node = node_of(place.host);
    const struct settings *settings = node->settings;
    double share = SETTING_IS_GIVEN(settings, node_memory_bandwidth) ? 1 : 0.5;
    if (SETTING_IS_CHOSEN(settings, node_stream_bandwidth))
        share = isinf(settings->node_stream_bandwidth)
                    ? 0
                    : node->socket_bandwidth / settings->node_stream_bandwidth;
    *route = (struct route){.shares[PIPE_MEMORY] = (float)share};
    pass(route, &node->regions[node_home_of(place).region]);
}

void node_route(const struct transfer *transfer, struct route *route)
{
    if (transfer->traffic == TRAFFIC_COMPUTING) {
        route_computing(transfer->from, route);
        return;
    }
    struct place from = transfer->from, to = transfer->to;
    struct node *node = node_of(from.host);
    bool works = takes_cores(from, to, transfer->bytes), oneself = from.core == to.core;
    bool contends = node->settings->node_core_contention;
    bool paid = works && contends && transfer->copier == COPIED_IN_CALLS,
         queues = contends && !paid;
    struct side sides[2] = {
        side_of(node, from, works && (oneself || transfer->copier != COPIED_BY_SINK)),
        side_of(node, to, works && !oneself && transfer->copier != COPIED_BY_SOURCE)};
    const struct side *source = &sides[0], *sink = &sides[1];

    *route = (struct route){.latency = latency_between(node, source->home, sink->home)};
    set_shares(node, transfer, sides, route);
    if (paid)
        route->time_per_byte = 0;
    /* Whichever core copies alone issues the reads, so it comes first. */
    const struct side *first = source->core ? source : sink;
    bool both_work = source->core && sink->core;
    if (first->core && queues)
        pass(route, &first->core->pipe);
    if (first->core)
        pass(route, &first->cache->pipe);
    pass(route, &node->regions[source->home.region]);
    if (source->home.socket != sink->home.socket)
        pass(route, &node->socket_links[sink->home.socket]);
    if (source->home.region != sink->home.region)
        pass(route, &node->regions[sink->home.region]);
    if (both_work && source->cache != sink->cache)
        pass(route, &sink->cache->pipe);
    if (both_work && queues)
        pass(route, &sink->core->pipe);
}
