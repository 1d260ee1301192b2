/* Flat clusters and fat trees by arithmetic: nothing is built, so a million hosts load at once.
 * A flat cluster is a tree of one level, with perhaps a backbone in its switch. Links have
 * SimGrid's names, and the way up is chosen by destination (d-mod-k) as SimGrid chooses it. */
#include "platform/internal.h"

struct level {
    int children, parents, cables;
    int hosts_below;  /* one child of this level */
    int twins;        /* the switches that stand above the same hosts as a child does */
    int first_cable;  /* counted over the whole tree */
    int first_switch; /* the parents', counted from the lowest level */
};

struct tree_router {
    struct router router;
    const struct platform_cluster *cluster;
    GArray *numbers; /* of the hosts */
    int level_count;
    struct level levels[CLUSTER_MOST_LEVELS];
    bool duplex;
    int backbone; /* a link, or -1 */
    struct platform_link backbone_link;
};

static int link_of(const struct tree_router *tree, const struct level *level, int child, int parent,
                   int cable, bool down)
{
    int index = level->first_cable + (child * level->parents + parent) * level->cables + cable;
    return tree->duplex ? 2 * index + down : index;
}

/* What the way up has found out about a level, for the way down. */
struct turn {
    int child;  /* on the destination's side, counted over the level */
    int parent; /* among that child's */
    int port;   /* the child's place among its parent's */
};

/* Among parallel cables, SimGrid takes the first whose port is past the one that it took on the
 * level above. If there is none, the source decides. */
static int cable_down(const struct level *level, int from, int port, int port_above)
{
    if (level->cables == 1)
        return 0;
    int cable = port_above < port ? 0 : (port_above - port) / level->children + 1;
    return port_above < 0 || cable >= level->cables ? from % level->cables : cable;
}

static int compute(const struct router *router, int from, int to, int *links, sim_time *latency)
{
    const struct tree_router *tree = (const struct tree_router *)router;
    struct turn turns[CLUSTER_MOST_LEVELS];
    int height = 0;
    for (int source = from, sink = to, choice = to, twin = 0; source != sink; height++) {
        const struct level *level = &tree->levels[height];
        int parent = choice % level->parents;
        choice /= level->parents;
        int cable = level->cables == 1 ? 0 : choice % level->cables;
        links[height] = link_of(tree, level, twin + source * level->twins, parent, cable, false);
        turns[height] = (struct turn){twin + sink * level->twins, parent, sink % level->children};
        twin += parent * level->twins;
        source /= level->children;
        sink /= level->children;
    }
    int count = height;
    *latency = MIN(tree->cluster->latency, TIME_LIMIT / 16) * 2 * height;
    if (tree->backbone >= 0) {
        links[count++] = tree->backbone;
        *latency += tree->backbone_link.latency;
    }
    for (int port_above = -1; height-- > 0;) {
        const struct level *level = &tree->levels[height];
        struct turn turn = turns[height];
        int cable = cable_down(level, from, turn.port, port_above);
        links[count++] = link_of(tree, level, turn.child, turn.parent, cable, true);
        port_above = cable * level->children + turn.port;
    }
    return count;
}

static bool route(const struct router *router, int from, int to, GArray *links, sim_time *latency)
{
    int way[PLATFORM_LONGEST_COMPUTED];
    g_array_append_vals(links, way, (guint)compute(router, from, to, way, latency));
    return true;
}

static void describe_link(const struct router *router, int link, struct platform_link *into)
{
    const struct tree_router *tree = (const struct tree_router *)router;
    *into = link == tree->backbone ? tree->backbone_link
                                   : (struct platform_link){NULL, tree->cluster->bandwidth,
                                                            tree->cluster->latency, true};
}

/* SimGrid counts switches down from twice the number of hosts. */
static int switch_id(const struct tree_router *tree, const struct level *level, int position)
{
    return 2 * tree->cluster->host_count - 1 - level->first_switch - position;
}

static char *name_link(const struct router *router, int link)
{
    const struct tree_router *tree = (const struct tree_router *)router;
    if (link == tree->backbone)
        return g_strconcat(tree->cluster->id, "_backbone", NULL);
    int index = tree->duplex ? link / 2 : link;
    const char *direction = !tree->duplex ? "" : link % 2 ? "_DOWN" : "_UP";
    if (tree->cluster->topology == TOPOLOGY_FLAT)
        return g_strdup_printf("%s_link_%d%s", tree->cluster->id,
                               g_array_index(tree->numbers, int, index), direction);
    const struct level *level = &tree->levels[tree->level_count - 1];
    while (level->first_cable > index)
        level--;
    int pair = (index - level->first_cable) / level->cables, child = pair / level->parents;
    int above = child / level->twins / level->children;
    int parent =
        child % level->twins + (pair % level->parents + above * level->parents) * level->twins;
    return g_strdup_printf("link_from_%d_%d_%d%s",
                           level == tree->levels ? child : switch_id(tree, level - 1, child),
                           switch_id(tree, level, parent), index, direction);
}

/* Returns the number of cables. */
static int lay_out(struct tree_router *tree)
{
    const struct platform_cluster *cluster = tree->cluster;
    struct level next = {.hosts_below = 1, .twins = 1};
    tree->level_count = cluster->level_count;
    for (int i = 0; i < cluster->level_count; i++) {
        next.children = cluster->sizes[i];
        next.parents = MAX(cluster->parents[i], 1);
        next.cables = MAX(cluster->cables[i], 1);
        tree->levels[i] = next;
        next.twins *= next.parents;
        next.first_cable += cluster->host_count / next.hosts_below * next.twins * next.cables;
        next.hosts_below *= next.children;
        next.first_switch += cluster->host_count / next.hosts_below * next.twins;
    }
    return next.first_cable;
}

/* The platform's <cluster>, if there is just one and no route bypasses it. */
static const xmlNode *sole_cluster(const struct platform *platform, xmlNode *root)
{
    const xmlNode *cluster = NULL;
    for (xmlNode *each = root; each; each = element_next(each)) {
        if (element_has(each, "src"))
            return NULL;
        if (element_is(each, "cluster"))
            cluster = each;
    }
    return platform->clusters->len == 1 ? cluster : NULL;
}

struct router *tree_router_new(const struct platform *platform, xmlNode *root)
{
    const struct platform_cluster *cluster = platform->clusters->pdata[0];
    const xmlNode *element = sole_cluster(platform, root);
    if (!element || element_has(element, "limiter_link") ||
        (cluster->topology != TOPOLOGY_FLAT && cluster->topology != TOPOLOGY_FAT_TREE))
        return NULL;
    struct tree_router *tree = g_new(struct tree_router, 1);
    *tree = (struct tree_router){
        .router = {0, describe_link, name_link, route, 0, compute},
        .cluster = cluster,
        .numbers = cluster->topology == TOPOLOGY_FLAT ? cluster_read_radical(element, NULL) : NULL,
        .duplex = !element_has(element, "sharing_policy") ||
                  element_says(element, "sharing_policy", "SPLITDUPLEX"),
        .backbone = -1,
        .backbone_link = {NULL, cluster->backbone_bandwidth,
                          time_from_seconds(element_quantity(element, "bb_lat", UNIT_TIME, 0)),
                          !element_says(element, "bb_sharing_policy", "FATPIPE")}};
    tree->router.link_count = lay_out(tree) * (tree->duplex ? 2 : 1);
    if (cluster->backbone_bandwidth > 0)
        tree->backbone = tree->router.link_count++;
    tree->router.longest_computed = 2 * tree->level_count + (tree->backbone >= 0);
    return &tree->router;
}
