#include "models/node/node.h"

#include "base/fetch.h"
#include "base/message.h"
#include "models/node/hardware.h"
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

/* A message is copied in by its sender's core and out by its receiver's, both at once. */
struct core {
    struct pipe sending, receiving;
};

/* A host on which a copy has been made. */
struct node {
    sim_time latency, cross_socket_latency;
    struct pipe idle_core;
    GPtrArray *cores; /* each is made at its first use; NULL if copies do not queue for them */
    struct socket sockets[];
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

static struct node *node_new(int index)
{
    const struct platform_host *host = platform_host(model.platform, index);
    const struct node_kind *kind = model.kind_of[index];
    const struct settings *settings = &kind->settings;
    double core = copy_bandwidth(host, settings), memory = settings->node_memory_bandwidth;
    if (!SETTING_IS_GIVEN(settings, node_memory_bandwidth))
        memory = MAX(memory, core);
    struct node *node = g_malloc(sizeof *node + (size_t)kind->sockets * sizeof(struct socket));
    *node = (struct node){copy_latency(host, settings), settings->node_cross_socket_latency,
                          pipe_make(-1, core, true),
                          settings->node_core_contention ? g_ptr_array_new() : NULL};
    for (int i = 0; i < kind->sockets; i++)
        node->sockets[i] =
            (struct socket){pipe_make(-1, memory, true),
                            pipe_make(-1, settings->node_cross_socket_bandwidth, true)};
    return node;
}

/* As in computing, each rank has a core of its own, also on a host that declares fewer. */
static struct core *core_of(struct node *node, struct place place)
{
    if ((unsigned)place.core >= node->cores->len)
        g_ptr_array_set_size(node->cores, place.core + 1);
    struct core **core = (struct core **)&node->cores->pdata[place.core];
    if (!*core) {
        *core = g_new(struct core, 1);
        **core = (struct core){node->idle_core, node->idle_core};
    }
    return *core;
}

void node_route(const struct transfer *transfer, struct route *route)
{
    struct place from = transfer->from, to = transfer->to;
    if (!model.nodes[from.host])
        model.nodes[from.host] = node_new(from.host);
    struct node *node = model.nodes[from.host];
    struct socket *source = &node->sockets[socket_of(from)], *sink = &node->sockets[socket_of(to)];
    /* The overheads of a message cover one cache line. */
    bool takes_cores =
        node->cores && transfer->bytes > CACHE_LINE && from.core >= 0 && to.core >= 0;

    *route = (struct route){node->latency, node->idle_core.time_per_byte, 0, 0};
    if (takes_cores)
        route_add(route, &core_of(node, transfer->copier == COPIED_BY_SINK ? to : from)->sending);
    route_add(route, &source->memory);
    if (source != sink) {
        route->latency += node->cross_socket_latency;
        route_add(route, &sink->from_others);
        route_add(route, &sink->memory);
    }
    if (takes_cores && transfer->copier == COPIED_BY_BOTH)
        route_add(route, &core_of(node, to)->receiving);
}
