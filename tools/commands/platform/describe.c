#include "views.h"

#include "base/message.h"
#include "base/units.h"

#include <math.h>

enum { MOST_CLUSTERS_SHOWN = 40, MOST_HOSTS_TRIED = 256 };

char *view_topology(const struct platform_cluster *cluster)
{
    const int *sizes = cluster->sizes;
    g_autoptr(GString) list = g_string_new(NULL);
    for (int level = 0; level < cluster->level_count; level++)
        g_string_append_printf(list, "%s%d", level ? " x " : "", sizes[level]);
    switch (cluster->topology) {
    case TOPOLOGY_FAT_TREE:
        return g_strdup_printf("fat tree, %s from the leaves up", list->str);
    case TOPOLOGY_TORUS:
        return g_strdup_printf("torus, %s", list->str);
    case TOPOLOGY_DRAGONFLY:
        return g_strdup_printf("dragonfly, %d groups x %d chassis x %d routers x %d nodes%s",
                               sizes[3], sizes[2], sizes[1], sizes[0],
                               cluster->spreads_cables ? ", global cables spread" : "");
    case TOPOLOGY_HYPERCUBE:
        return g_strdup_printf("hypercube, %d switches x %d nodes", 1 << (cluster->level_count - 1),
                               sizes[0]);
    case TOPOLOGY_FLAT:
        return g_strdup(cluster->backbone_bandwidth > 0 ? "one switch with a backbone"
                                                        : "one switch");
    default:
        return g_strdup("explicit routes");
    }
}

/* The cables of one level that a cut into halves crosses. */
static double cables_cut(const struct platform_cluster *cluster, int level)
{
    double count = cluster->host_count, size = cluster->sizes[level];
    if (cluster->topology == TOPOLOGY_TORUS)
        return size > 1 ? 2 * count / size : INFINITY;
    if (cluster->topology == TOPOLOGY_FAT_TREE) {
        double above = count / size;
        for (int below = 0; below < level; below++) {
            count = count / cluster->sizes[below] * cluster->parents[below];
            above /= cluster->sizes[below];
        }
        /* No traffic climbs to a level at which the tree no longer branches. */
        return above * size > 1 ? count * cluster->parents[level] * cluster->cables[level] / 2
                                : INFINITY;
    }
    if (level == 0)
        return floor(count / 2);
    if (cluster->topology == TOPOLOGY_HYPERCUBE) {
        bool is_used = count > cluster->sizes[0] << (level - 1);
        return is_used ? ldexp(cluster->cables[level], cluster->level_count - 2) : INFINITY;
    }
    if (size == 1)
        return INFINITY;
    /* A dragonfly is fully connected along each level, but has one route between two groups. */
    double rows = level == 3 ? 1 : count / cluster->sizes[0] / size;
    return floor(size / 2) * ceil(size / 2) * rows * cluster->cables[level];
}

/* In one direction. */
static double bisection_bandwidth(const struct platform_cluster *cluster)
{
    double least = cluster->backbone_bandwidth > 0 ? cluster->backbone_bandwidth : INFINITY;
    for (int level = 0; level < cluster->level_count; level++)
        least = MIN(least, cables_cut(cluster, level) * platform_cable(cluster, level).bandwidth *
                               (level == 0 ? cluster->cards : 1));
    return least;
}

static void view_cable(const char *label, struct platform_cable cable, GString *text)
{
    g_string_append_printf(text, "  %-10s %s, %s\n", label,
                           units_format(cable.bandwidth, UNIT_BANDWIDTH).text,
                           units_format(time_to_seconds(cable.latency), UNIT_TIME).text);
}

static bool differ(struct platform_cable a, struct platform_cable b)
{
    return a.bandwidth != b.bandwidth || a.latency != b.latency;
}

static void view_cables(const struct platform_cluster *cluster, GString *text)
{
    if (cluster->cards > 1)
        g_string_append_printf(text, "  cards      %d in each node\n", cluster->cards);
    view_cable("links", platform_cable(cluster, 0), text);
    if (differ(cluster->switch_cable, platform_cable(cluster, 0)))
        view_cable("switches", cluster->switch_cable, text);
    if (differ(cluster->global_cable, cluster->switch_cable))
        view_cable("global", cluster->global_cable, text);
}

static void view_cluster(const struct platform *platform, const struct platform_cluster *cluster,
                         GString *text)
{
    const struct platform_host *first = platform_host(platform, cluster->first_host), *host = first;
    bool alike = true;
    int disks = 0;
    for (int i = 0; i < cluster->host_count; i++) {
        host = platform_host(platform, cluster->first_host + i);
        alike = alike && host->cores == first->cores && host->speed == first->speed;
        disks += host->disk_count;
    }
    g_autofree char *topology = view_topology(cluster);
    g_string_append_printf(text, "%s\n  nodes      %d, %s%s%s\n", cluster->id, cluster->host_count,
                           first->name, host == first ? "" : " to ",
                           host == first ? "" : host->name);
    g_string_append_printf(text, "  cores      %d of %s %s\n", first->cores,
                           units_format(first->speed, UNIT_SPEED).text,
                           alike ? "in each" : "in the first; the others differ");
    if (disks > 0)
        g_string_append_printf(text, "  disks      %d\n", disks);
    g_string_append_printf(text, "  topology   %s\n", topology);
    if (cluster->bandwidth > 0)
        view_cables(cluster, text);
    if (cluster->bandwidth > 0 && cluster->host_count > 1)
        g_string_append_printf(text, "  bisection  %s\n",
                               units_format(bisection_bandwidth(cluster), UNIT_BANDWIDTH).text);
}

void view_clusters(const struct platform *platform, GString *text)
{
    int hosts = platform_host_count(platform), links = platform_link_count(platform);
    int64_t cores = 0;
    for (int host = 0; host < hosts; host++)
        cores += platform_host(platform, host)->cores;
    g_string_append_printf(text, "%s: %d node%s, %" G_GINT64_FORMAT " core%s, %d link%s\n",
                           platform_name(platform), hosts, view_plural(hosts), cores,
                           view_plural(cores), links, view_plural(links));
    int count = platform_cluster_count(platform);
    for (int i = 0; i < MIN(count, MOST_CLUSTERS_SHOWN); i++)
        view_cluster(platform, platform_cluster(platform, i), text);
    if (count > MOST_CLUSTERS_SHOWN)
        g_string_append_printf(text, "and %d more zones\n", count - MOST_CLUSTERS_SHOWN);
    g_autofree char *sites = platform_describe_sites(platform);
    if (*sites)
        g_string_append_printf(text, "switches and routers\n  %s\n", sites);
}

void view_links(const struct platform *platform, GString *text)
{
    g_string_append(text, "links\n");
    for (int index = 0; index < platform_link_count(platform); index++) {
        const struct platform_link *link = platform_link(platform, index);
        g_string_append_printf(text, "  %s  %s, %s%s\n", link->name,
                               units_format(link->bandwidth, UNIT_BANDWIDTH).text,
                               units_format(time_to_seconds(link->latency), UNIT_TIME).text,
                               link->shared ? "" : ", not shared");
    }
}

/* A <cluster> is connected within itself, so its first host stands for all. */
static GArray *hosts_to_try(const struct platform *platform)
{
    GArray *hosts = g_array_new(FALSE, FALSE, sizeof(int));
    for (int host = 0; host < platform_host_count(platform); host++) {
        const struct platform_cluster *cluster = platform_host(platform, host)->cluster;
        if (cluster && (cluster->bandwidth == 0 || host == cluster->first_host))
            g_array_append_val(hosts, host);
    }
    return hosts;
}

void warn_of_missing_routes(const struct platform *platform)
{
    g_autoptr(GArray) hosts = hosts_to_try(platform);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(int));
    unsigned tried = MIN(hosts->len, MOST_HOSTS_TRIED), missing = 0;
    int example[2] = {0, 0};
    for (unsigned pair = 0; pair < tried * tried; pair++) {
        int from = g_array_index(hosts, int, pair / tried * hosts->len / tried);
        int to = g_array_index(hosts, int, pair % tried * hosts->len / tried);
        sim_time latency;
        if (from != to && !platform_route(platform, from, to, links, &latency) && missing++ == 0) {
            example[0] = from;
            example[1] = to;
        }
    }
    if (missing > 0)
        message_print("%s: there is no route from %s to %s; %u of the %u pairs tried have none\n"
                      "  a run fails only if it needs one of them",
                      platform_name(platform), platform_host(platform, example[0])->name,
                      platform_host(platform, example[1])->name, missing, tried * (tried - 1));
}
