/* The four forms of the "network_topo" hint. Hosts are numbered along the topology, so a host's
 * position in its cluster says where it is wired. */
#include "base/message.h"
#include "models/node/node.h"
#include "mpi/newcomm/split_type.h"

static const struct platform_cluster *cluster_of(const struct split_node *node)
{
    return platform_host(mpi.platform, node->host)->cluster;
}

static int64_t hosts_below(const struct platform_cluster *cluster, int64_t level)
{
    int64_t hosts = 1;
    for (int below = 0; below < level; below++)
        hosts *= cluster->sizes[below];
    return hosts;
}

static bool by_switch(struct split_node *nodes, int count, int64_t level)
{
    for (struct split_node *node = nodes; node < nodes + count; node++) {
        const struct platform_cluster *cluster = cluster_of(node);
        if (cluster->topology == TOPOLOGY_TORUS || level > cluster->level_count)
            return false;
        node->part = (node->host - cluster->first_host) / hosts_below(cluster, level);
    }
    return true;
}

static bool by_dimension(struct split_node *nodes, int count, int64_t dimension)
{
    for (struct split_node *node = nodes; node < nodes + count; node++) {
        const struct platform_cluster *cluster = cluster_of(node);
        if (cluster->topology != TOPOLOGY_TORUS || dimension >= cluster->level_count)
            return false;
        int64_t position = node->host - cluster->first_host, step = hosts_below(cluster, dimension);
        node->part = position - position / step % cluster->sizes[dimension] * step;
    }
    return true;
}

/* Neighbours gather until they hold enough. The last of a cluster, if too few, join those before.
 */
static void gather_neighbours(struct split_node *nodes, int count, int64_t least, bool by_memory)
{
    int64_t held = 0;
    for (int i = 0, first = 0; i < count; i++) {
        nodes[i].part = first;
        held += by_memory ? node_memory_size(nodes[i].host) : nodes[i].ranks;
        if (held < least && i + 1 < count && cluster_of(&nodes[i + 1]) == cluster_of(&nodes[i]))
            continue;
        if (held < least && first > 0 && cluster_of(&nodes[first - 1]) == cluster_of(&nodes[i]))
            for (int late = first; late <= i; late++)
                nodes[late].part = nodes[first - 1].part;
        first = i + 1;
        held = 0;
    }
}

bool split_by_network(struct split_node *nodes, int count, const char *hint)
{
    g_auto(GStrv) words = g_strsplit(hint, ":", 2);
    gint64 number = 0;
    bool numbered = words[0] && words[1] &&
                    g_ascii_string_to_signed(words[1], 10, 0, INT64_MAX / 2, &number, NULL);
    const char *form = numbered ? words[0] : "";
    for (int i = 0; i < count; i++)
        if (cluster_of(&nodes[i])->topology == TOPOLOGY_ROUTED)
            return false;
    if (g_str_equal(form, "switch_level"))
        return by_switch(nodes, count, number);
    if (g_str_equal(form, "torus_dimension"))
        return by_dimension(nodes, count, number);
    if (g_str_equal(form, "subcomm_min_size") || g_str_equal(form, "min_mem_size")) {
        gather_neighbours(nodes, count, number, g_str_equal(form, "min_mem_size"));
        return true;
    }
    message_warn_once("MPI_Comm_split_type: network_topo=\"%s\" is not a known form", hint);
    return false;
}
