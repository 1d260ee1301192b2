/* Flat clusters and fat trees by arithmetic. A flat cluster is a tree of one level, with perhaps a
 * backbone in its switch. Links have SimGrid's names, and the static way up is chosen by
 * destination (d-mod-k) as SimGrid chooses it. */
#include "platform/computed.h"

struct level {
    int children, parents, cables;
    int hosts_below;  /* one child of this level */
    int twins;        /* the switches that stand above the same hosts as a child does */
    int first_cable;  /* counted over the whole tree */
    int first_switch; /* the parents', counted from the lowest level */
    sim_time latency; /* of a route that turns at the parents */
};

struct tree_router {
    struct computed_router base;
    GArray *numbers; /* of the hosts */
    int level_count;
    struct level levels[CLUSTER_MOST_LEVELS];
    int card_step; /* keeps the ways to a host's cards apart */
    int backbone;  /* a link, or -1 */
    struct platform_link backbone_link;
};

static int link_of(const struct tree_router *tree, const struct level *level, int child, int parent,
                   int cable, bool down)
{
    int index = level->first_cable + (child * level->parents + parent) * level->cables + cable;
    return computed_link(&tree->base, index, down);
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

/* Its digits pick the parents, from the host's up. The host's own is the same on every way. */
static int choice_of(const struct tree_router *tree, const struct route_ends *ends, uint32_t way)
{
    if (way == ROUTE_STATIC)
        return ends->to + ends->to_card * tree->card_step;
    int leaves = tree->levels[0].parents;
    return ends->to % leaves + leaves * way_choose(&way, G_MAXINT / leaves);
}

static int compute(const struct router *router, const struct route_ends *ends, uint32_t way,
                   int *links, sim_time *latency)
{
    const struct tree_router *tree = (const struct tree_router *)router;
    struct turn turns[CLUSTER_MOST_LEVELS];
    bool is_static = way == ROUTE_STATIC;
    int height = 0, choice = choice_of(tree, ends, way);
    for (int source = ends->from, sink = ends->to, twin = 0; source != sink; height++) {
        const struct level *level = &tree->levels[height];
        int parent = choice % level->parents;
        choice /= level->parents;
        int cable = level->cables == 1 ? 0
                    : is_static        ? choice % level->cables
                                       : way_choose(&way, level->cables);
        links[height] = link_of(tree, level, twin + source * level->twins, parent, cable, false);
        turns[height] = (struct turn){twin + sink * level->twins, parent, sink % level->children};
        twin += parent * level->twins;
        source /= level->children;
        sink /= level->children;
    }
    int count = height;
    *latency = tree->levels[height - 1].latency;
    if (tree->backbone >= 0) {
        links[count++] = tree->backbone;
        *latency += tree->backbone_link.latency;
    }
    for (int port_above = -1; height-- > 0;) {
        const struct level *level = &tree->levels[height];
        struct turn turn = turns[height];
        int cable = is_static ? cable_down(level, ends->from, turn.port, port_above)
                              : way_choose(&way, level->cables);
        links[count++] = link_of(tree, level, turn.child, turn.parent, cable, true);
        port_above = cable * level->children + turn.port;
    }
    return count;
}

/* A switch, by the level of which it is a parent and its place among those. */
struct point {
    int level, position;
};

static struct point point_at(const struct tree_router *tree, int index)
{
    int number = index - tree->base.cluster->host_count, level = tree->level_count - 1;
    while (tree->levels[level].first_switch > number)
        level--;
    return (struct point){level, number - tree->levels[level].first_switch};
}

static int first_host_below(const struct tree_router *tree, struct point point)
{
    const struct level *level = &tree->levels[point.level];
    return point.position / (level->twins * level->parents) * level->hosts_below * level->children;
}

/* The switch decides the way up to its level, and the host the rest. Returns the number of links,
 * which are in order from the host, and point towards it if `back`. */
static int way_to_switch(const struct tree_router *tree, int host, struct point goal, bool back,
                         int *links)
{
    struct turn turns[CLUSTER_MOST_LEVELS];
    int twins = tree->levels[goal.level].twins * tree->levels[goal.level].parents, count = 0;
    int64_t choice = goal.position % twins + (int64_t)twins * host;
    for (int source = host, sink = first_host_below(tree, goal), twin = 0;
         count <= goal.level || source != sink; count++) {
        const struct level *level = &tree->levels[count];
        int parent = (int)(choice % level->parents);
        choice /= level->parents;
        links[count] =
            link_of(tree, level, twin + source * level->twins, parent, host % level->cables, back);
        turns[count] = (struct turn){twin + sink * level->twins, parent, 0};
        twin += parent * level->twins;
        source /= level->children;
        sink /= level->children;
    }
    for (int height = count - 1; height > goal.level; height--) {
        const struct level *level = &tree->levels[height];
        links[count++] = link_of(tree, level, turns[height].child, turns[height].parent,
                                 host % level->cables, !back);
    }
    return count;
}

static const struct level *level_of(const struct tree_router *tree, int cable)
{
    const struct level *level = &tree->levels[tree->level_count - 1];
    while (level->first_cable > cable)
        level--;
    return level;
}

static void describe_link(const struct router *router, int link, struct platform_link *into)
{
    const struct tree_router *tree = (const struct tree_router *)router;
    const struct level *level = level_of(tree, computed_cable(&tree->base, link));
    struct platform_cable cable = platform_cable(tree->base.cluster, (int)(level - tree->levels));
    *into = link == tree->backbone
                ? tree->backbone_link
                : (struct platform_link){NULL, cable.bandwidth, cable.latency, true};
}

/* Between two switches, it goes by way of a leaf below the first. */
static bool route(const struct router *router, int from, int to, GArray *links, sim_time *latency)
{
    const struct tree_router *tree = (const struct tree_router *)router;
    int hosts = tree->base.cluster->host_count, way[PLATFORM_LONGEST_COMPUTED],
        host = MIN(from, to);
    int skipped = host >= hosts;
    if (skipped)
        host = first_host_below(tree, point_at(tree, from));
    unsigned first = links->len;
    if (from >= hosts)
        for (int i = way_to_switch(tree, host, point_at(tree, from), true, way); i-- > skipped;)
            g_array_append_val(links, way[i]);
    if (to >= hosts) {
        int count = way_to_switch(tree, host, point_at(tree, to), false, way);
        g_array_append_vals(links, way + skipped, (guint)(count - skipped));
    }
    *latency = 0;
    for (unsigned i = first; i < links->len; i++) {
        struct platform_link link;
        describe_link(router, g_array_index(links, int, i), &link);
        *latency = MIN(*latency + link.latency, TIME_LIMIT);
    }
    return true;
}

/* SimGrid counts switches down from twice the number of hosts. */
static int switch_id(const struct tree_router *tree, const struct level *level, int position)
{
    return 2 * tree->base.cluster->host_count - 1 - level->first_switch - position;
}

static char *name_link(const struct router *router, int link)
{
    const struct tree_router *tree = (const struct tree_router *)router;
    if (link == tree->backbone)
        return g_strconcat(tree->base.cluster->id, "_backbone", NULL);
    int index = computed_cable(&tree->base, link);
    const char *direction = computed_direction(&tree->base, link);
    if (tree->base.cluster->topology == TOPOLOGY_FLAT)
        return g_strdup_printf("%s_link_%d%s", tree->base.cluster->id,
                               g_array_index(tree->numbers, int, index), direction);
    const struct level *level = level_of(tree, index);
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
    const struct platform_cluster *cluster = tree->base.cluster;
    struct level next = {.hosts_below = 1, .twins = 1};
    tree->level_count = cluster->level_count;
    for (int i = 0; i < cluster->level_count; i++) {
        next.children = cluster->sizes[i];
        next.parents = MAX(cluster->parents[i], 1);
        next.cables = MAX(cluster->cables[i], 1);
        next.latency += 2 * computed_latency(platform_cable(cluster, i).latency);
        tree->levels[i] = next;
        next.twins *= next.parents;
        next.first_cable += cluster->host_count / next.hosts_below * next.twins * next.cables;
        next.hosts_below *= next.children;
        next.first_switch += cluster->host_count / next.hosts_below * next.twins;
    }
    return next.first_cable;
}

struct router *tree_router_new(const struct platform_cluster *cluster, const xmlNode *element)
{
    struct tree_router *tree = g_new(struct tree_router, 1);
    *tree = (struct tree_router){
        .base = computed_router_make(cluster, element),
        .numbers = cluster->topology == TOPOLOGY_FLAT ? cluster_read_radical(element, NULL) : NULL,
        .backbone = -1,
        .backbone_link = {NULL, cluster->backbone_bandwidth,
                          time_from_seconds(element_quantity(element, "bb_lat", UNIT_TIME, 0)),
                          !element_says(element, "bb_sharing_policy", "FATPIPE")}};
    int link_count = computed_link(&tree->base, lay_out(tree), false);
    if (cluster->backbone_bandwidth > 0)
        tree->backbone = link_count++;
    const struct level *leaves = &tree->levels[0];
    int host_cables = cluster->host_count * leaves->parents * leaves->cables;
    tree->card_step = leaves->parents * ((tree->levels[1].parents - 1) / cluster->cards + 1);
    tree->base.router =
        (struct router){.link_count = link_count,
                        .describe_link = describe_link,
                        .name_link = name_link,
                        .route = route,
                        .compute = compute,
                        .host_link_count = computed_link(&tree->base, host_cables, false),
                        .longest_static = 2 * tree->level_count + (tree->backbone >= 0),
                        .longest_other = tree->level_count > 1 ? 2 * tree->level_count : 0};
    return &tree->base.router;
}
