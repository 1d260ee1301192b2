/* From elements to hosts, with the checks that take more than one element. */
#include "platform/internal.h"

struct inventory {
    struct platform *platform;
    GHashTable *points; /* id to element, for zones, clusters, routers and hosts of their own */
    GHashTable *links;  /* id to element */
};

static const char *keep(struct platform *platform, const char *text)
{
    return g_string_chunk_insert(platform->texts, text);
}

bool inventory_add_host(struct platform *platform, const char *name, struct platform_host host)
{
    host.name = keep(platform, name);
    g_ptr_array_add(platform->hosts, g_memdup2(&host, sizeof host));
    return g_hash_table_insert(platform->host_index, (char *)host.name,
                               GUINT_TO_POINTER(platform->hosts->len));
}

GHashTable *inventory_read_properties(struct platform *platform, xmlNode *element)
{
    GHashTable *properties = NULL;
    FOR_EACH_CHILD(child, element)
    {
        if (!element_is(child, "prop"))
            continue;
        if (!properties)
            properties = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(properties, (char *)keep(platform, element_get(child, "id")),
                            (char *)keep(platform, element_get(child, "value")));
    }
    return properties;
}

static bool read_disks(struct platform *platform, xmlNode *element, struct platform_host *host,
                       GError **error)
{
    g_autoptr(GArray) disks = g_array_new(FALSE, FALSE, sizeof(struct platform_disk));
    FOR_EACH_CHILD(child, element)
    {
        if (!element_is(child, "disk"))
            continue;
        struct platform_disk disk = {
            keep(platform, element_has(child, "id") ? element_get(child, "id") : "/"),
            element_quantity(child, "read_bw", UNIT_BANDWIDTH, 0),
            element_quantity(child, "write_bw", UNIT_BANDWIDTH, 0),
            inventory_read_properties(platform, child)};
        for (unsigned i = 0; i < disks->len; i++)
            if (g_str_equal(g_array_index(disks, struct platform_disk, i).id, disk.id))
                return element_error(child, error,
                                     "the host has a disk \"%s\" already; give each "
                                     "its own id",
                                     disk.id);
        g_array_append_val(disks, disk);
    }
    host->disk_count = (int)disks->len;
    host->disks = g_array_steal(disks, NULL);
    return true;
}

/* What all the hosts of `element` have in common. */
static bool read_model(struct platform *platform, xmlNode *element, struct platform_host *host,
                       GError **error)
{
    g_auto(GStrv) speeds = g_strsplit(element_get(element, "speed"), ",", -1);
    unsigned state = (unsigned)element_quantity(element, "pstate", UNIT_NONE, 0);
    if (state >= g_strv_length(speeds))
        return element_error(element, error,
                             "pstate=\"%u\" is not among the %u speeds, which count "
                             "from 0",
                             state, g_strv_length(speeds));
    double loopback_latency = element_quantity(element, "loopback_lat", UNIT_TIME, -1);
    *host = (struct platform_host){
        .cores = (int)element_quantity(element, "core", UNIT_NONE, 1),
        .properties = inventory_read_properties(platform, element),
        .loopback_bandwidth = element_quantity(element, "loopback_bw", UNIT_BANDWIDTH, 0),
        .loopback_latency = loopback_latency < 0 ? -1 : time_from_seconds(loopback_latency)};
    return units_parse(g_strstrip(speeds[state]), UNIT_SPEED, &host->speed, error) &&
           read_disks(platform, element, host, error);
}

/* The cluster that the hosts of `element` join: its own, or that of the hosts before it. */
static struct platform_cluster *cluster_for(struct platform *platform, const xmlNode *element)
{
    const xmlNode *owner = element_is(element, "cluster") ? element : element->parent;
    GPtrArray *clusters = platform->clusters;
    struct platform_cluster *cluster = clusters->len ? clusters->pdata[clusters->len - 1] : NULL;
    if (cluster && g_str_equal(cluster->id, element_get(owner, "id")))
        return cluster;
    cluster = g_new0(struct platform_cluster, 1);
    cluster->id = keep(platform, element_get(owner, "id"));
    cluster->topology = element_says(owner, "routing", "Cluster") ? TOPOLOGY_FLAT : TOPOLOGY_ROUTED;
    cluster->first_host = (int)platform->hosts->len;
    cluster->level_count = 1;
    g_ptr_array_add(clusters, cluster);
    return cluster;
}

static bool add_host(struct inventory *inventory, const xmlNode *element, const char *name,
                     struct platform_host host, GError **error)
{
    struct platform_cluster *cluster = (struct platform_cluster *)host.cluster;
    cluster->sizes[0] = ++cluster->host_count;
    if (inventory->platform->hosts->len == PLATFORM_MOST_HOSTS)
        return element_error(element, error, "a platform has at most %d hosts",
                             PLATFORM_MOST_HOSTS);
    const xmlNode *owner = g_hash_table_lookup(inventory->points, name);
    if (inventory_add_host(inventory->platform, name, host) && (!owner || owner == element))
        return true;
    return element_error(element, error,
                         "the host name \"%s\" is used twice; change the prefix or "
                         "the radical",
                         name);
}

static bool read_hosts(struct inventory *inventory, xmlNode *element, GError **error)
{
    struct platform_host host;
    if (!read_model(inventory->platform, element, &host, error))
        return false;
    struct platform_cluster *cluster = cluster_for(inventory->platform, element);
    host.cluster = cluster;
    if (!element_has(element, "radical"))
        return add_host(inventory, element, element_get(element, "id"), host, error);
    g_autoptr(GArray) numbers = cluster_read_radical(element, error);
    if (!numbers)
        return false;
    const char *prefix = element_get(element, "prefix"), *suffix = element_get(element, "suffix");
    for (unsigned i = 0; i < numbers->len; i++) {
        char name[256];
        if (snprintf(name, sizeof name, "%s%d%s", prefix ? prefix : "",
                     g_array_index(numbers, int, i), suffix ? suffix : "") >= (int)sizeof name)
            return element_error(element, error, "a host's name has at most 255 bytes");
        if (!add_host(inventory, element, name, host, error))
            return false;
    }
    return !element_is(element, "cluster") || cluster_read_topology(element, cluster, error);
}

static bool claim_id(GHashTable *ids, const char *id, xmlNode *element, GError **error)
{
    const xmlNode *first = g_hash_table_lookup(ids, id);
    if (!first)
        return g_hash_table_insert(ids, g_strdup(id), element);
    g_autofree char *where = element_where(first);
    return element_error(element, error,
                         "id=\"%s\" is already that of the <%s> at %s; rename one "
                         "of them",
                         id, first->name, where);
}

static bool claim_point(struct inventory *inventory, const char *id, xmlNode *element,
                        GError **error)
{
    return claim_id(inventory->points, id, element, error) &&
           (platform_find_host(inventory->platform, id) < 0 ||
            element_error(element, error,
                          "id=\"%s\" is already the name of a host in a cluster; "
                          "rename one of them",
                          id));
}

static bool add_router(struct inventory *inventory, const char *name, xmlNode *element,
                       GError **error)
{
    struct named_router router = {keep(inventory->platform, name), element_is(element, "cluster"),
                                  false};
    g_array_append_val(inventory->platform->routers, router);
    return claim_point(inventory, name, element, error);
}

static bool claim_router(struct inventory *inventory, xmlNode *cluster, GError **error)
{
    if (element_has(cluster, "topology") && !element_says(cluster, "topology", "FLAT"))
        return true;
    if (element_has(cluster, "router_id"))
        return add_router(inventory, element_get(cluster, "router_id"), cluster, error);
    const char *prefix = element_get(cluster, "prefix");
    g_autofree char *name = g_strconcat(prefix ? prefix : "", element_get(cluster, "id"), "_router",
                                        element_get(cluster, "suffix"), NULL);
    return add_router(inventory, name, cluster, error);
}

static bool needs_routing(const xmlNode *element, const char *routing, GError **error)
{
    return element_says(element->parent, "routing", routing) ||
           element_error(element, error, "<%s> belongs in a zone with routing=\"%s\"",
                         element->name, routing);
}

static bool read_element(struct inventory *inventory, xmlNode *element, GError **error)
{
    const char *id = element_get(element, "id");
    if (element_is(element, "zone"))
        return claim_point(inventory, id, element, error);
    if (element_is(element, "router"))
        return add_router(inventory, id, element, error);
    if (element_is(element, "link"))
        return claim_id(inventory->links, id, element, error);
    if (element_is(element, "backbone"))
        return needs_routing(element, "Cluster", error) &&
               claim_id(inventory->links, id, element, error);
    if (element_is(element, "host_link"))
        return needs_routing(element, "Cluster", error);
    if (element_is(element, "cabinet"))
        return needs_routing(element, "Cluster", error) && read_hosts(inventory, element, error);
    if (element_is(element, "peer") && !needs_routing(element, "Vivaldi", error))
        return false;
    if (element_is(element, "cluster") && !claim_router(inventory, element, error))
        return false;
    if (element_is(element, "host") || element_is(element, "peer") ||
        element_is(element, "cluster"))
        return claim_point(inventory, id, element, error) && read_hosts(inventory, element, error);
    return true;
}

static bool read_tree(struct inventory *inventory, xmlNode *element,
                      const struct zone_contents *around, GError **error)
{
    struct platform *platform = inventory->platform;
    struct zone_contents before = {.around = around,
                                   .first_host = (int)platform->hosts->len,
                                   .first_router = (int)platform->routers->len};
    if (!read_element(inventory, element, error))
        return false;
    struct zone_contents *zone = NULL;
    if (element_is(element, "zone") || element_is(element, "cluster")) {
        zone = g_memdup2(&before, sizeof before);
        zone->id = keep(platform, element_get(element, "id"));
        g_hash_table_insert(platform->zones, (char *)zone->id, zone);
    }
    FOR_EACH_CHILD(child, element)
    if (!read_tree(inventory, child, zone ? zone : around, error))
        return false;
    if (zone) {
        zone->host_count = (int)platform->hosts->len - zone->first_host;
        zone->router_count = (int)platform->routers->len - zone->first_router;
    }
    return true;
}

static void mark_gateways(struct platform *platform, xmlNode *root)
{
    g_autoptr(GHashTable) gateways = g_hash_table_new(g_str_hash, g_str_equal);
    for (xmlNode *each = root; each; each = element_next(each))
        if (element_has(each, "gw_src") && element_has(each, "gw_dst")) {
            g_hash_table_add(gateways, (char *)element_get(each, "gw_src"));
            g_hash_table_add(gateways, (char *)element_get(each, "gw_dst"));
        }
    for (unsigned i = 0; i < platform->routers->len; i++) {
        struct named_router *router = &g_array_index(platform->routers, struct named_router, i);
        router->is_gateway = g_hash_table_contains(gateways, router->name);
    }
}

static bool refuse_reference(const xmlNode *element, const char *attribute, const char *what,
                             GHashTable *known, GError **error)
{
    const char *id = element_get(element, attribute);
    g_autofree gpointer *ids = g_hash_table_get_keys_as_array(known, NULL);
    g_autofree char *nearest = suggestion_for(id, (const char *const *)ids);
    return element_error(element, error, "%s=\"%s\" is not the id of %s%s", attribute, id, what,
                         nearest);
}

static bool check_point(const struct inventory *inventory, const xmlNode *element,
                        const char *attribute, GError **error)
{
    const char *id = element_get(element, attribute);
    return !id || g_hash_table_contains(inventory->points, id) ||
           platform_find_host(inventory->platform, id) >= 0 ||
           refuse_reference(element, attribute, "a host, router or zone", inventory->points, error);
}

/* The <link> that `id` names, whole or by one of its directions, or NULL. */
static xmlNode *find_link(const struct inventory *inventory, const char *id)
{
    xmlNode *link = g_hash_table_lookup(inventory->links, id);
    if (link || !(g_str_has_suffix(id, "_UP") || g_str_has_suffix(id, "_DOWN")))
        return link;
    g_autofree char *whole = g_strndup(id, (gsize)(strrchr(id, '_') - id));
    link = g_hash_table_lookup(inventory->links, whole);
    return link && element_says(link, "sharing_policy", "SPLITDUPLEX") ? link : NULL;
}

/* SimGrid names the links that a cluster makes, and checks those itself. */
static bool is_generated_link(const char *id)
{
    return strstr(id, "_link_") || g_str_has_suffix(id, "_backbone");
}

static bool check_link(const struct inventory *inventory, const xmlNode *element,
                       const char *attribute, GError **error)
{
    const char *id = element_get(element, attribute);
    const xmlNode *link = find_link(inventory, id);
    if (!link)
        return is_generated_link(id) ||
               refuse_reference(element, attribute, "a link", inventory->links, error);
    bool directed =
        element_has(element, "direction") && !element_says(element, "direction", "NONE");
    bool split = element_says(link, "sharing_policy", "SPLITDUPLEX") &&
                 g_str_equal(element_get(link, "id"), id);
    if (split && !directed)
        return element_error(element, error,
                             "the link \"%s\" is SPLITDUPLEX; say which way, as "
                             "\"%s_UP\" or \"%s_DOWN\"",
                             id, id, id);
    return split || !directed ||
           element_error(element, error,
                         "the link \"%s\" has no directions; make it "
                         "sharing_policy=\"SPLITDUPLEX\", or drop direction",
                         id);
}

/* A route from a host to itself is its loopback. */
static void read_loopback(const struct inventory *inventory, xmlNode *route)
{
    int index = platform_find_host(inventory->platform, element_get(route, "src"));
    if (index < 0 || !g_str_equal(element_get(route, "src"), element_get(route, "dst")))
        return;
    struct platform_host *host = inventory->platform->hosts->pdata[index];
    FOR_EACH_CHILD(step, route)
    {
        const xmlNode *link = find_link(inventory, element_get(step, "id"));
        if (!link)
            continue;
        double bandwidth = element_quantity(link, "bandwidth", UNIT_BANDWIDTH, 0);
        if (host->loopback_bandwidth == 0 || bandwidth < host->loopback_bandwidth)
            host->loopback_bandwidth = bandwidth;
        sim_time latency = time_from_seconds(element_quantity(link, "latency", UNIT_TIME, 0));
        host->loopback_latency = MIN(MAX(host->loopback_latency, 0) + latency, TIME_LIMIT);
    }
}

static bool check_references(const struct inventory *inventory, xmlNode *element, GError **error)
{
    if (element_is(element, "link_ctn"))
        return check_link(inventory, element, "id", error);
    if (element_is(element, "host_link"))
        return check_point(inventory, element, "id", error) &&
               check_link(inventory, element, "up", error) &&
               check_link(inventory, element, "down", error);
    if (element_is(element, "route"))
        read_loopback(inventory, element);
    return check_point(inventory, element, "src", error) &&
           check_point(inventory, element, "dst", error) &&
           check_point(inventory, element, "gw_src", error) &&
           check_point(inventory, element, "gw_dst", error);
}

bool inventory_read(struct platform *platform, xmlNode *root, GError **error)
{
    g_autoptr(GHashTable) points = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) links = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct inventory inventory = {platform, points, links};
    if (!read_tree(&inventory, root, NULL, error))
        return false;
    mark_gateways(platform, root);
    for (xmlNode *each = root; each; each = element_next(each))
        if (!check_references(&inventory, each, error))
            return false;
    platform->file_host_count = (int)platform->hosts->len;
    return platform->file_host_count > 0 ||
           element_error(root, error, "the platform has no hosts; add a <cluster> or a <host>");
}
