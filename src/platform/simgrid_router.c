/* Routes from SimGrid. It gets a plain copy of the network, one element to a line, so that it
 * never meets what it would refuse for its form, and its complaints lead back to the user's line.
 */
#include "base/home.h"
#include "platform/internal.h"
#include "platform/schema.h"
#include "platform/simgrid.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* SimGrid's tables grow with the square of a Full zone, and its time with the cube of a Floyd. */
enum { MOST_HOSTS = 1 << 16, MOST_IN_FULL_ZONE = 1 << 14, MOST_IN_FLOYD_ZONE = 1 << 11 };

struct simgrid_router {
    struct router router;
    const struct simgrid_api *api;
};

struct copy {
    GString *text;
    GPtrArray *origins; /* the element of each line */
};

static void end_line(struct copy *copy, const xmlNode *origin)
{
    g_string_append_c(copy->text, '\n');
    g_ptr_array_add(copy->origins, (void *)origin);
}

static char *plain_quantity(const xmlNode *element, const char *attribute, enum unit_kind kind,
                            const char *unit)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(number, sizeof number, element_quantity(element, attribute, kind, 0));
    return g_strconcat(number, unit, NULL);
}

/* The value as SimGrid's parser wants it, or NULL if routing has no use for it. */
static char *plain_value(const xmlNode *element, const struct attribute_rule *rule)
{
    const char *value = element_get(element, rule->name);
    if (g_str_has_prefix(rule->name, "loopback"))
        return NULL;
    /* SimGrid needs a prefix, a suffix and a link's latency even where they are nothing. */
    if ((!value || !*value) && rule->type != ATTRIBUTE_TIME)
        return g_str_has_suffix(rule->name, "fix") ? g_strdup("") : NULL;
    switch (rule->type) {
    case ATTRIBUTE_BANDWIDTH:
        return plain_quantity(element, rule->name, UNIT_BANDWIDTH, "Bps");
    case ATTRIBUTE_TIME:
        return plain_quantity(element, rule->name, UNIT_TIME, "s");
    case ATTRIBUTE_SPEEDS:
        return g_strdup("1f");
    case ATTRIBUTE_COUNT:
    case ATTRIBUTE_INDEX:
    case ATTRIBUTE_PROFILE:
        return NULL;
    default:
        return g_strdelimit(g_markup_escape_text(value, -1), "\r\n", ' ');
    }
}

static bool is_route(const xmlNode *element)
{
    return element_has(element, "src");
}

static bool is_network(xmlNode *element)
{
    if (element_is(element, "zone")) {
        FOR_EACH_CHILD(child, element)
        if (is_network(child))
            return true;
        return false;
    }
    return schema_element(element)->attributes && !element_is(element, "prop") &&
           !element_is(element, "config") && !element_is(element, "disk");
}

/* The member that stands for all those joined to `id` so far. */
static const char *leader_of(GHashTable *joined, const char *id)
{
    const char *leader = id;
    for (const char *next; (next = g_hash_table_lookup(joined, leader));)
        leader = next;
    if (leader != id)
        g_hash_table_insert(joined, (char *)id, (char *)leader);
    return leader;
}

/* Whether two-way routes join all the zone's members, and those are hosts and routers. */
static bool is_one_network(xmlNode *zone)
{
    g_autoptr(GHashTable) joined = g_hash_table_new(g_str_hash, g_str_equal);
    int islands = 0;
    FOR_EACH_CHILD(child, zone)
    {
        if ((element_is(child, "zone") && is_network(child)) || element_is(child, "cluster"))
            return false;
        islands += element_is(child, "host") || element_is(child, "router");
        if (!element_is(child, "route") || element_says(child, "symmetrical", "NO"))
            continue;
        const char *a = leader_of(joined, element_get(child, "src"));
        const char *b = leader_of(joined, element_get(child, "dst"));
        if (!g_str_equal(a, b))
            islands -= g_hash_table_insert(joined, (char *)a, (char *)b);
    }
    return islands == 1;
}

/* SimGrid's Dijkstra crashes or loops on a missing route, and between the gateways of zones. Its
 * Floyd also finds the routes with the fewest links, and does neither. */
static const char *routing_of(xmlNode *zone)
{
    const char *routing = element_get(zone, "routing");
    return g_str_has_prefix(routing, "Dijkstra") && !is_one_network(zone) ? "Floyd" : routing;
}

static bool check_zone(xmlNode *zone, GError **error)
{
    int points = 0, zones = 0;
    FOR_EACH_CHILD(child, zone)
    {
        points += element_is(child, "host") || element_is(child, "router");
        zones += (element_is(child, "zone") && is_network(child)) || element_is(child, "cluster");
        if (points > 0 && zones > 0)
            return element_error(child, error,
                                 "the zone \"%s\" holds both hosts and zones; put its "
                                 "hosts and routers in a zone of their own",
                                 element_get(zone, "id"));
        if (is_route(child) && element_says(zone, "routing", "None"))
            return element_error(child, error,
                                 "a zone with routing=\"None\" has no routes; make it "
                                 "routing=\"Full\"");
    }
    int most = g_str_equal(routing_of(zone), "Floyd")  ? MOST_IN_FLOYD_ZONE
               : element_says(zone, "routing", "Full") ? MOST_IN_FULL_ZONE
                                                       : G_MAXINT;
    return points + zones <= most ||
           element_error(zone, error,
                         "this zone may have at most %d members; use a <cluster>, or "
                         "routing=\"DijkstraCache\" with two-way routes that join all its hosts",
                         most);
}

static bool copy_element(struct copy *copy, xmlNode *element, GError **error);

/* Routes come last, after all that they name. */
static bool copy_children(struct copy *copy, xmlNode *parent, GError **error)
{
    for (int routes = 0; routes < 2; routes++)
        FOR_EACH_CHILD(child, parent)
    if (is_route(child) == routes && is_network(child) && !copy_element(copy, child, error))
        return false;
    return true;
}

static bool copy_element(struct copy *copy, xmlNode *element, GError **error)
{
    if (element_is(element, "zone") && !check_zone(element, error))
        return false;
    const struct element_rule *rule = schema_element(element);
    g_string_append_printf(copy->text, "<%s", rule->name);
    for (const struct attribute_rule *each = rule->attributes; each->name; each++) {
        g_autofree char *value = g_str_equal(each->name, "routing") ? g_strdup(routing_of(element))
                                                                    : plain_value(element, each);
        if (value)
            g_string_append_printf(copy->text, " %s=\"%s\"", each->name, value);
    }
    bool empty = !xmlFirstElementChild(element);
    g_string_append(copy->text, empty ? "/>" : ">");
    end_line(copy, element);
    if (empty)
        return true;
    if (!copy_children(copy, element, error))
        return false;
    g_string_append_printf(copy->text, "</%s>", rule->name);
    end_line(copy, element);
    return true;
}

static bool hand_over(const struct simgrid_api *api, const struct copy *copy, GError **error)
{
    int file = memfd_create("platform", MFD_CLOEXEC);
    if (file < 0 || write(file, copy->text->str, copy->text->len) != (ssize_t)copy->text->len)
        return error_set(error, "cannot hand the platform to SimGrid: %s", g_strerror(errno));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    int line = 0;
    const char *complaint = api->load(path, &line);
    close(file);
    if (!complaint)
        return true;
    /* Its own idea of the place, "Parse error at FILE:LINE: ", means nothing to the user. */
    const char *place = strstr(complaint, path), *rest = place ? strchr(place, ' ') : NULL;
    const xmlNode *origin = copy->origins->pdata[CLAMP(line, 1, (int)copy->origins->len) - 1];
    return element_error(origin, error, "this <%s> cannot be routed: %s", origin->name,
                         rest ? rest + 1 : complaint);
}

static void describe_link(const struct router *router, int link, struct platform_link *into)
{
    AT_HOME;
    struct simgrid_link found = ((const struct simgrid_router *)router)->api->link(link);
    *into = (struct platform_link){NULL, found.bandwidth, time_from_seconds(found.latency),
                                   found.shared};
}

static char *name_link(const struct router *router, int link)
{
    AT_HOME;
    return g_strdup(((const struct simgrid_router *)router)->api->link(link).name);
}

static bool route(const struct router *router, int from, int to, GArray *links, sim_time *latency)
{
    AT_HOME;
    const int *found;
    double seconds;
    int count = ((const struct simgrid_router *)router)->api->route(from, to, &found, &seconds);
    if (count < 0)
        return false;
    g_array_append_vals(links, found, (unsigned)count);
    *latency = time_from_seconds(seconds);
    return true;
}

static bool add_points(const struct simgrid_api *api, const struct platform *platform,
                       const xmlNode *root, GError **error)
{
    int hosts = platform->file_host_count;
    for (int i = 0; i < hosts + (int)platform->routers->len; i++) {
        const char *name =
            i < hosts ? platform_host(platform, i)->name
                      : g_array_index(platform->routers, struct named_router, i - hosts).name;
        if (!api->add_point(name))
            return element_error(root, error, "SimGrid cannot take the %s name \"%s\"",
                                 i < hosts ? "host" : "router", name);
    }
    return true;
}

static bool load(const struct simgrid_api *api, const struct platform *platform, xmlNode *root,
                 GError **error)
{
    g_autoptr(GString) text = g_string_new(
        "<?xml version='1.0'?><!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">"
        "<platform version=\"4.1\"><zone id=\"farside-root\" routing=\"Full\">");
    g_autoptr(GPtrArray) origins = g_ptr_array_new();
    struct copy copy = {text, origins};
    end_line(&copy, root);
    if (!copy_children(&copy, root, error))
        return false;
    g_string_append(text, "</zone></platform>");
    end_line(&copy, root);
    return hand_over(api, &copy, error) && add_points(api, platform, root, error);
}

static bool check_dragonflies(const struct platform *platform, xmlNode *root, GError **error)
{
    for (xmlNode *each = root; each; each = element_next(each)) {
        if (!element_says(each, "topology", "DRAGONFLY"))
            continue;
        const struct platform_cluster *cluster = platform_cluster(platform, 0);
        for (int i = 1; !g_str_equal(cluster->id, element_get(each, "id")); i++)
            cluster = platform_cluster(platform, i);
        if (!cluster_fits_simgrid(cluster))
            return element_error(each, error,
                                 "the dragonfly has %d groups, so a chassis needs at least %d "
                                 "routers to reach them, and has %d; or make it the platform's one "
                                 "cluster, without limiter_link",
                                 cluster->sizes[3], cluster->sizes[3], cluster->sizes[1]);
    }
    return true;
}

struct router *simgrid_router_new(const struct platform *platform, xmlNode *root, GError **error)
{
    if (platform->file_host_count > MOST_HOSTS) {
        element_error(root, error,
                      "the platform has %d hosts; more than %d must be one FLAT, FAT_TREE or "
                      "DRAGONFLY cluster, without limiter_link",
                      platform->file_host_count, MOST_HOSTS);
        return NULL;
    }
    const struct simgrid_api *api =
        check_dragonflies(platform, root, error) ? simgrid_open(error) : NULL;
    if (!api || !load(api, platform, root, error))
        return NULL;
    struct simgrid_router *router = g_new(struct simgrid_router, 1);
    *router = (struct simgrid_router){.router = {.link_count = api->link_count(),
                                                 .describe_link = describe_link,
                                                 .name_link = name_link,
                                                 .route = route},
                                      .api = api};
    return &router->router;
}
