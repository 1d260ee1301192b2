/* Links and routes, with those of further cards and of the servers that Farside adds. */
#include "base/message.h"
#include "platform/computed.h"

#include <string.h>

int platform_link_count(const struct platform *platform)
{
    return platform->file_link_count + (int)platform->added_links->len;
}

int platform_card_count(const struct platform *platform)
{
    return platform_cluster(platform, 0)->cards;
}

int platform_card_link(const struct platform *platform, int link, int card)
{
    const struct router *router = platform->router;
    return card == 0 || link >= router->host_link_count
               ? link
               : router->link_count + (card - 1) * router->host_link_count + link;
}

/* The router's link that a link of the file is, or copies for a further card. */
static int original_of(const struct router *router, int link)
{
    return link < router->link_count ? link : (link - router->link_count) % router->host_link_count;
}

struct platform_link platform_link_figures(const struct platform *platform, int link)
{
    const struct router *router = platform->router;
    if (link >= platform->file_link_count)
        return *platform_link(platform, link);
    struct platform_link figures;
    router->describe_link(router, original_of(router, link), &figures);
    return figures;
}

/* A card's number comes before the direction, so that a pattern such as *_UP holds for all. */
static char *name_link(const struct router *router, int link)
{
    g_autofree char *name = router->name_link(router, original_of(router, link));
    if (link < router->link_count)
        return g_steal_pointer(&name);
    bool directed = g_str_has_suffix(name, "_UP") || g_str_has_suffix(name, "_DOWN");
    const char *direction = strrchr(name, directed ? '_' : '\0');
    return g_strdup_printf("%.*s_card_%d%s", (int)(direction - name), name,
                           (link - router->link_count) / router->host_link_count + 1, direction);
}

const struct platform_link *platform_link(const struct platform *platform, int link)
{
    const struct router *router = platform->router;
    if (link >= platform->file_link_count)
        return platform->added_links->pdata[link - platform->file_link_count];
    struct platform_link *described = &platform->links[link];
    if (!described->name) {
        router->describe_link(router, original_of(router, link), described);
        described->name = name_link(router, link);
    }
    return described;
}

/* Appends the static route between two different hosts of the file, or points. */
static bool route_hosts(const struct platform *platform, int from, int to, GArray *links,
                        sim_time *latency)
{
    const struct router *router = platform->router;
    if (!router->compute || MAX(from, to) >= platform->file_host_count)
        return router->route(router, from, to, links, latency);
    int way[PLATFORM_LONGEST_COMPUTED];
    struct route_ends ends = {from, to, 0, 0};
    g_array_append_vals(links, way,
                        (guint)router->compute(router, &ends, ROUTE_STATIC, way, latency));
    return true;
}

static struct endpoint place_endpoint(const struct platform *platform, struct platform_site site)
{
    if (site.kind != SITE_OF_HOST)
        return (struct endpoint){site, platform->file_host_count + site.index, -1,
                                 platform_link_count(platform)};
    const struct platform_cluster *cluster = platform_host(platform, site.index)->cluster;
    int size = MAX(cluster_leaf_size(cluster), 1);
    int first = site.index - (site.index - cluster->first_host) % size;
    size = MIN(size, cluster->first_host + cluster->host_count - first);
    /* A fat tree routes by destination, so differing ports spread the servers over the spines. */
    int port = (int)platform->endpoints->len % size;
    return (struct endpoint){site, first + port, size > 1 ? first + (port + 1) % size : -1,
                             platform_link_count(platform)};
}

static void add_link(struct platform *platform, const char *host, const char *direction,
                     struct platform_cable cable)
{
    struct platform_link link = {g_strconcat(host, direction, NULL), cable.bandwidth, cable.latency,
                                 true};
    g_ptr_array_add(platform->added_links, g_memdup2(&link, sizeof link));
}

int platform_add_endpoint(struct platform *platform, const char *name, struct platform_site site,
                          struct platform_cable cable)
{
    struct endpoint endpoint = place_endpoint(platform, site);
    g_array_append_val(platform->endpoints, endpoint);
    inventory_add_host(platform, name, (struct platform_host){.loopback_latency = -1});
    add_link(platform, name, "_UP", cable);
    add_link(platform, name, "_DOWN", cable);
    return platform_host_count(platform) - 1;
}

int platform_add_endpoints(struct platform *platform, const char *prefix, int count,
                           const GArray *sites, struct platform_cable cable)
{
    int first = platform_host_count(platform);
    for (int i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("%s-%d", prefix, i);
        platform_add_endpoint(platform, name,
                              g_array_index(sites, struct platform_site, (guint)i % sites->len),
                              cable);
    }
    return first;
}

static const struct endpoint *endpoint_of(const struct platform *platform, int host)
{
    int index = host - platform->file_host_count;
    return index < 0 ? NULL : &g_array_index(platform->endpoints, struct endpoint, index);
}

static bool is_limiter(const struct platform *platform, int link)
{
    return platform_link_figures(platform, link).latency == 0 &&
           g_str_has_suffix(platform_link(platform, link)->name, "_limiter");
}

/* Removes the link of the host at one end of a route, so that the route ends at its switch. */
static void cut_at_switch(const struct platform *platform, int host, bool at_start, GArray *links,
                          sim_time *latency)
{
    bool cut = host >= platform->file_host_count ||
               cluster_leaf_size(platform_host(platform, host)->cluster) == 0;
    while (!cut && links->len > 0) {
        unsigned index = at_start ? 0 : links->len - 1;
        int link = g_array_index(links, int, index);
        *latency = MAX(*latency - platform_link_figures(platform, link).latency, 0);
        g_array_remove_index(links, index);
        cut = !is_limiter(platform, link);
    }
}

/* Adds the link between `host` and its switch, as found on the way to a neighbour. */
static void add_own_link(const struct platform *platform, int host, bool up, GArray *links,
                         sim_time *latency)
{
    const struct platform_cluster *cluster = platform_host(platform, host)->cluster;
    int other = cluster->first_host + (host - cluster->first_host + 1) % cluster->host_count;
    g_autoptr(GArray) way = g_array_new(FALSE, FALSE, sizeof(int));
    sim_time unused;
    if (other == host || !route_hosts(platform, up ? host : other, up ? other : host, way, &unused))
        return;
    for (unsigned i = 0; i < way->len; i++) {
        int link = g_array_index(way, int, up ? i : way->len - 1 - i);
        if (!is_limiter(platform, link)) {
            g_array_append_val(links, link);
            *latency += platform_link_figures(platform, link).latency;
            return;
        }
    }
}

static bool is_apart(const struct endpoint *endpoint)
{
    return endpoint && endpoint->site.kind == SITE_APART;
}

/* The file never promised a route to a site that Farside chose. */
static bool may_lack_route(const struct platform *platform, const struct endpoint *endpoint)
{
    if (!endpoint || endpoint->site.name)
        return !endpoint;
    if (endpoint->site.kind == SITE_POINT)
        message_warn_once(
            "%s lacks routes to the router \"%s\", so only a node's own link is on "
            "the way to its servers; add a <route> or <zoneRoute>",
            platform->name,
            g_array_index(platform->routers, struct named_router, endpoint->site.index).name);
    return true;
}

/* The part of a server's route that runs over the file's own links. Where a route may be missing,
 * the server is reached over the host's own link alone. */
static bool route_between_switches(const struct platform *platform, int from, int to, GArray *links,
                                   sim_time *latency)
{
    const struct endpoint *source = endpoint_of(platform, from), *sink = endpoint_of(platform, to);
    if (is_apart(source) || is_apart(sink))
        return is_apart(source) && is_apart(sink);
    int first = source ? source->beside : from, last = sink ? sink->beside : to;
    if (first == last && sink && sink->stand_in >= 0)
        last = sink->stand_in;
    else if (first == last && source && source->stand_in >= 0)
        first = source->stand_in;
    if (first == last || !route_hosts(platform, first, last, links, latency)) {
        if (!source || !sink)
            add_own_link(platform, source ? to : from, !source, links, latency);
        return first == last ||
               (may_lack_route(platform, source) && may_lack_route(platform, sink));
    }
    if (source)
        cut_at_switch(platform, first, true, links, latency);
    if (sink)
        cut_at_switch(platform, last, false, links, latency);
    return true;
}

int platform_longest_static_route(const struct platform *platform)
{
    return platform->router->longest_static;
}

int platform_longest_other_route(const struct platform *platform)
{
    return platform->router->longest_other;
}

static void use_server_link(const struct platform *platform, int server_link, int *link,
                            sim_time *latency)
{
    *latency += platform_link(platform, server_link)->latency -
                computed_latency(platform_cluster(platform, 0)->latency);
    *link = server_link;
}

/* The route of the hosts beside the servers, with the links of the real ends. */
G_GNUC_NO_INLINE static int compute_other_ends(const struct platform *platform,
                                               const struct route_ends *ends, uint32_t way,
                                               int *links, sim_time *latency)
{
    const struct endpoint *source = endpoint_of(platform, ends->from);
    const struct endpoint *sink = endpoint_of(platform, ends->to);
    struct route_ends hosts = {source ? source->beside : ends->from, sink ? sink->beside : ends->to,
                               ends->from_card, ends->to_card};
    if (hosts.from == hosts.to || MAX(hosts.from, hosts.to) >= platform->file_host_count)
        return 0;
    int count = platform->router->compute(platform->router, &hosts, way, links, latency);
    links[0] = platform_card_link(platform, links[0], ends->from_card);
    links[count - 1] = platform_card_link(platform, links[count - 1], ends->to_card);
    if (source)
        use_server_link(platform, source->link_up, &links[0], latency);
    if (sink)
        use_server_link(platform, sink->link_up + 1, &links[count - 1], latency);
    return count;
}

int platform_compute_route(const struct platform *platform, const struct route_ends *ends,
                           uint32_t way, int links[PLATFORM_LONGEST_COMPUTED], sim_time *latency)
{
    const struct router *router = platform->router;
    if (!router->compute || ends->from == ends->to)
        return 0;
    if (ends->from_card || ends->to_card || MAX(ends->from, ends->to) >= platform->file_host_count)
        return compute_other_ends(platform, ends, way, links, latency);
    return router->compute(router, ends, way, links, latency);
}

bool platform_route(const struct platform *platform, int from, int to, GArray *links,
                    sim_time *latency)
{
    const struct endpoint *source = endpoint_of(platform, from), *sink = endpoint_of(platform, to);
    g_array_set_size(links, 0);
    *latency = 0;
    if (!source && !sink && from != to)
        return route_hosts(platform, from, to, links, latency);
    if (!source && !sink) {
        add_own_link(platform, from, true, links, latency);
        add_own_link(platform, from, false, links, latency);
        return links->len > 0;
    }
    if (!route_between_switches(platform, from, to, links, latency))
        return false;
    if (source) {
        g_array_prepend_val(links, source->link_up);
        *latency += platform_link(platform, source->link_up)->latency;
    }
    if (sink) {
        int down = sink->link_up + 1;
        g_array_append_val(links, down);
        *latency += platform_link(platform, down)->latency;
    }
    return true;
}
