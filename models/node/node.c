#include "models/node/node.h"

#include "base/message.h"
#include "models/node/hardware.h"
#include "models/pipe.h"
#include "platform/overrides.h"

enum { MOST_SOCKETS = 64 };

/* The hosts that have the same cores and properties. */
struct node_kind {
    const struct platform_host *example;
    struct settings settings;
    int sockets;
    uint8_t *socket_of_core;
    struct hardware *hardware; /* unless the user describes it, made at its first use */
};

struct socket {
    struct pipe memory;
    struct pipe from_others;
};

/* A host on which a copy has been made. */
struct node {
    struct socket *sockets;
    struct route *routes[]; /* for each pair of sockets, made at its first use */
};

static struct {
    const struct platform *platform;
    struct node_kind **kind_of; /* for each host */
    struct node **nodes;        /* for each host */
    double copy_bandwidth;
    sim_time piece_time;
} model;

static bool is_of_kind(const struct platform_host *host, const struct node_kind *kind)
{
    return kind && kind->example->cores == host->cores &&
           kind->example->properties == host->properties;
}

static struct node_kind *kind_new(const struct platform_host *host, const struct settings *settings,
                                  GError **error)
{
    g_autofree struct node_kind *kind = g_new(struct node_kind, 1);
    *kind = (struct node_kind){.example = host, .settings = *settings};
    if (!overrides_from_properties(host->properties, "node.", &kind->settings, error))
        return NULL;
    kind->sockets = (int)CLAMP(host->cores, 1, kind->settings.node_sockets);
    if (host->cores > 0 && (*kind->settings.node_topology || *kind->settings.node_devices)) {
        kind->hardware = hardware_new(&kind->settings, host->cores, kind->sockets, error);
        if (!kind->hardware)
            return NULL;
        kind->sockets = hardware_socket_count(kind->hardware);
    }
    if (kind->sockets > MOST_SOCKETS) {
        error_set(error, "a node has at most %d sockets, not %d", MOST_SOCKETS, kind->sockets);
        return NULL;
    }
    kind->socket_of_core = g_new(uint8_t, (gsize)host->cores);
    for (int core = 0; core < host->cores; core++)
        kind->socket_of_core[core] = (uint8_t)((int64_t)core * kind->sockets / host->cores);
    return g_steal_pointer(&kind);
}

bool node_init(struct platform *platform, const struct settings *settings, GError **error)
{
    int count = platform_host_count(platform);
    model.platform = platform;
    model.kind_of = g_new(struct node_kind *, (gsize)count);
    model.nodes = g_new0(struct node *, (gsize)count);
    struct node_kind *kind = NULL;
    for (int index = 0; index < count; index++) {
        const struct platform_host *host = platform_host(platform, index);
        if (!is_of_kind(host, kind) && !(kind = kind_new(host, settings, error)))
            return false;
        model.kind_of[index] = kind;
    }
    model.copy_bandwidth = model.kind_of[0]->settings.node_copy_bandwidth;
    model.piece_time = model.kind_of[0]->settings.node_piece_time;
    return true;
}

sim_time node_copy_time(int64_t bytes, int64_t pieces)
{
    return time_from_seconds((double)bytes / model.copy_bandwidth +
                             (double)MAX(pieces - 1, 0) * time_to_seconds(model.piece_time));
}

static int socket_of(struct place place)
{
    const struct node_kind *kind = model.kind_of[place.host];
    int cores = kind->example->cores;
    if (place.core <= 0)
        return 0;
    return kind->socket_of_core[place.core < cores ? place.core : place.core % cores];
}

int node_resource_of(struct place place, const char *name)
{
    struct node_kind *kind = model.kind_of[place.host];
    int cores = kind->example->cores, socket = socket_of(place);
    g_autoptr(GError) error = NULL;
    if (!kind->hardware &&
        !(kind->hardware = hardware_new(&kind->settings, cores, kind->sockets, &error)))
        message_fatal("%s", error->message);
    int first_of_socket = (socket * cores + kind->sockets - 1) / kind->sockets;
    return hardware_resource_of(kind->hardware, socket, place.core % cores - first_of_socket, name);
}

int64_t node_memory_size(int host)
{
    return model.kind_of[host]->settings.node_memory;
}

/* The host's loopback, where the file gives one, replaces the defaults. */
static double copy_bandwidth(const struct platform_host *host, const struct settings *settings)
{
    return host->loopback_bandwidth > 0 && !SETTING_IS_GIVEN(settings, node_copy_bandwidth)
               ? host->loopback_bandwidth
               : settings->node_copy_bandwidth;
}

static sim_time copy_latency(const struct platform_host *host, const struct settings *settings)
{
    return host->loopback_latency >= 0 && !SETTING_IS_GIVEN(settings, node_latency)
               ? host->loopback_latency
               : settings->node_latency;
}

static struct node *node_new(int host)
{
    const struct node_kind *kind = model.kind_of[host];
    const struct settings *settings = &kind->settings;
    size_t sockets = (size_t)kind->sockets;
    double memory = settings->node_memory_bandwidth;
    if (!SETTING_IS_GIVEN(settings, node_memory_bandwidth))
        memory = MAX(memory, copy_bandwidth(platform_host(model.platform, host), settings));
    struct node *node = g_malloc0(sizeof *node + sockets * sockets * sizeof(struct route *));
    node->sockets = g_new(struct socket, sockets);
    for (size_t i = 0; i < sockets; i++)
        node->sockets[i] =
            (struct socket){pipe_make(-1, memory, true),
                            pipe_make(-1, settings->node_cross_socket_bandwidth, true)};
    return node;
}

static struct route *route_within(int index, int from, int to)
{
    const struct platform_host *host = platform_host(model.platform, index);
    const struct settings *settings = &model.kind_of[index]->settings;
    struct socket *sockets = model.nodes[index]->sockets;
    struct route *route = g_malloc0(route_size(3));
    route->latency = copy_latency(host, settings);
    route->time_per_byte = (double)TIME_SECOND / copy_bandwidth(host, settings);
    route_add(route, &sockets[from].memory);
    if (from != to) {
        route->latency += settings->node_cross_socket_latency;
        route_add(route, &sockets[to].from_others);
        route_add(route, &sockets[to].memory);
    }
    return route;
}

const struct route *node_route(struct place from, struct place to)
{
    struct node **node = &model.nodes[from.host];
    if (!*node)
        *node = node_new(from.host);
    int source = socket_of(from), sink = socket_of(to);
    struct route **route = &(*node)->routes[source * model.kind_of[from.host]->sockets + sink];
    if (!*route)
        *route = route_within(from.host, source, sink);
    return *route;
}
