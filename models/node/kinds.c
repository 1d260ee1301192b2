#include "models/node/kinds.h"

#include "base/home.h"
#include "base/message.h"
#include "models/node/node.h"
#include "platform/overrides.h"

enum { MOST_SOCKETS = 64 };

struct node_kinds node_kinds;

static bool is_of_kind(const struct platform_host *host, const struct node_kind *kind)
{
    return kind && kind->example->cores == host->cores &&
           kind->example->properties == host->properties;
}

static int first_core_of(const struct node_kind *kind, int socket)
{
    return (socket * kind->example->cores + kind->sockets - 1) / kind->sockets;
}

/* Without hwloc's description a socket is one region with one cache. With it, a core opens a new
 * region or cache if it does not share that of the core before it. */
static void find_homes(struct node_kind *kind)
{
    int cores = kind->example->cores;
    kind->homes = g_new(struct core_home, (gsize)cores);
    struct core_home home = {0};
    struct hardware_home before = {0};
    for (int core = 0; core < cores; core++) {
        home.socket = (int)((int64_t)core * kind->sockets / cores);
        struct hardware_home its = {home.socket, home.socket};
        if (kind->hardware)
            its = hardware_home_of(kind->hardware, home.socket,
                                   core - first_core_of(kind, home.socket));
        home.region += core > 0 && its.region != before.region;
        home.cache += core > 0 && its.cache != before.cache;
        kind->homes[core] = home;
        before = its;
    }
    kind->regions = home.region + 1;
    kind->caches = home.cache + 1;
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
    find_homes(kind);
    return g_steal_pointer(&kind);
}

bool node_kinds_init(const struct platform *platform, const struct settings *settings,
                     GError **error)
{
    int count = platform_host_count(platform);
    node_kinds = (struct node_kinds){platform, g_new(struct node_kind *, (gsize)count)};
    struct node_kind *kind = NULL;
    for (int index = 0; index < count; index++) {
        const struct platform_host *host = platform_host(platform, index);
        if (!is_of_kind(host, kind) && !(kind = kind_new(host, settings, error)))
            return false;
        node_kinds.of_host[index] = kind;
    }
    return true;
}

int node_resource_of(struct place place, const char *name)
{
    AT_HOME;
    struct node_kind *kind = node_kinds.of_host[place.host];
    int cores = kind->example->cores, socket = node_home_of(place).socket;
    g_autoptr(GError) error = NULL;
    if (!kind->hardware &&
        !(kind->hardware = hardware_new(&kind->settings, cores, kind->sockets, &error)))
        message_fatal("%s", error->message);
    return hardware_resource_of(kind->hardware, socket,
                                place.core % cores - first_core_of(kind, socket), name);
}

/* Regions that differ in size are dealt to as if they were equal. */
int node_core_for(int host, int turn)
{
    const struct node_kind *kind = node_kinds.of_host[host];
    int each = kind->example->cores / kind->regions;
    if (kind->settings.node_distribution == NODE_BLOCK || turn >= each * kind->regions)
        return turn;
    return turn % kind->regions * each + turn / kind->regions;
}

int64_t node_memory_size(int host)
{
    return node_kinds.of_host[host]->settings.node_memory;
}
