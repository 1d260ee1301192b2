/* The places where servers can hang: their names, and which are taken if none is named. */
#include "platform/internal.h"
#include "platform/node_list.h"

enum { MOST_SITES = 1 << 16, MOST_NAMES_SHOWN = 40 };

/* Switches named PREFIX-0 and so on. */
struct series {
    char *prefix;
    int count;
    struct platform_site first;
    int step; /* of the sites' index */
};

static void clear_series(void *series)
{
    g_free(((struct series *)series)->prefix);
}

/* Only routes by arithmetic can end at a switch that has no hosts. */
static void add_upper_levels(GArray *all, const struct platform_cluster *tree)
{
    int count = tree->host_count / tree->sizes[0] * tree->parents[0];
    for (int level = 1, first = count; level < tree->level_count; level++, first += count) {
        count = count / tree->sizes[level] * tree->parents[level];
        struct series series = {g_strdup_printf("%s-level%d", tree->id, level + 1),
                                count,
                                {SITE_POINT, first, NULL},
                                1};
        g_array_append_val(all, series);
    }
}

static GArray *all_series(const struct platform *platform)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct series));
    g_array_set_clear_func(all, clear_series);
    for (int i = 0; i < platform_cluster_count(platform); i++) {
        const struct platform_cluster *cluster = platform_cluster(platform, i);
        int size = cluster_leaf_size(cluster);
        if (size == 0)
            continue;
        struct series leaves = {g_strconcat(cluster->id, "-switch", NULL),
                                (cluster->host_count + size - 1) / size,
                                {SITE_OF_HOST, cluster->first_host, NULL},
                                size};
        g_array_append_val(all, leaves);
        if (platform->router->compute && cluster->topology == TOPOLOGY_FAT_TREE)
            add_upper_levels(all, cluster);
    }
    return all;
}

static const struct named_router *router_at(const struct platform *platform, int index)
{
    return &g_array_index(platform->routers, struct named_router, index);
}

/* In a platform of one cluster, no route leads to a <router>. */
static bool is_reachable(const struct platform *platform, int router)
{
    return !platform->router->compute || router_at(platform, router)->is_of_cluster;
}

/* Takes the names, which it frees. */
static char *join_some(GPtrArray *names)
{
    guint count = names->len;
    if (count > MOST_NAMES_SHOWN) {
        g_ptr_array_set_size(names, MOST_NAMES_SHOWN);
        g_ptr_array_add(names, g_strdup_printf("and %u more", count - MOST_NAMES_SHOWN));
    }
    g_ptr_array_add(names, NULL);
    char *text = g_strjoinv(", ", (char **)names->pdata);
    g_ptr_array_unref(names);
    return text;
}

char *platform_describe_sites(const struct platform *platform)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; !platform->router->compute && i < (int)platform->routers->len; i++)
        g_ptr_array_add(names, g_strdup(router_at(platform, i)->name));
    g_autoptr(GArray) all = all_series(platform);
    for (unsigned i = 0; i < all->len; i++) {
        const struct series *series = &g_array_index(all, struct series, i);
        g_ptr_array_add(names, series->count == 1 ? g_strconcat(series->prefix, "-0", NULL)
                                                  : g_strdup_printf("%s-[0-%d]", series->prefix,
                                                                    series->count - 1));
    }
    return join_some(names);
}

struct search {
    const struct platform *platform;
    GHashTable *routers; /* name to index + 1 */
    GHashTable *series;  /* by prefix */
    GArray *found;
};

static bool find_switch(const struct search *search, const char *name, struct platform_site *site)
{
    const char *dash = strrchr(name, '-');
    g_autofree char *prefix = g_strndup(name, dash ? (gsize)(dash - name) : 0);
    const struct series *series = g_hash_table_lookup(search->series, prefix);
    guint64 number;
    if (!dash || !series ||
        !g_ascii_string_to_unsigned(dash + 1, 10, 0, (guint64)series->count - 1, &number, NULL))
        return false;
    *site = series->first;
    site->index += (int)number * series->step;
    return true;
}

static bool refuse(const struct platform *platform, const char *name, GError **error)
{
    g_autofree char *sites = platform_describe_sites(platform);
    int last = platform->file_host_count - 1;
    return error_set(error,
                     "there is no switch, router or node \"%s\"; %s has %s%sthe node%s %s%s%s",
                     name, platform->name, sites, *sites ? ", and " : "", last ? "s" : "",
                     platform_host(platform, 0)->name, last ? " to " : "",
                     last ? platform_host(platform, last)->name : "");
}

static bool add_site(const char *name, void *arg, GError **error)
{
    const struct search *search = arg;
    const struct platform *platform = search->platform;
    int router = GPOINTER_TO_INT(g_hash_table_lookup(search->routers, name)) - 1;
    int host = platform_find_host(platform, name);
    struct platform_site site = {SITE_OF_HOST, host, NULL};
    if (router >= 0 && !is_reachable(platform, router))
        return error_set(error, "no route leads to the router \"%s\"; add a <zoneRoute>", name);
    if (router >= 0)
        site = platform->router->compute ? (struct platform_site){SITE_OF_HOST, 0, NULL}
                                         : (struct platform_site){SITE_POINT, router, NULL};
    else if ((host < 0 || host >= platform->file_host_count) && !find_switch(search, name, &site))
        return refuse(platform, name, error);
    site.name = g_intern_string(name);
    g_array_append_val(search->found, site);
    return true;
}

GArray *platform_find_sites(const struct platform *platform, const char *list, GError **error)
{
    g_autoptr(GHashTable) routers = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < (int)platform->routers->len; i++)
        g_hash_table_insert(routers, (char *)router_at(platform, i)->name, GINT_TO_POINTER(i + 1));
    g_autoptr(GArray) all = all_series(platform);
    g_autoptr(GHashTable) series = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < all->len; i++) {
        struct series *each = &g_array_index(all, struct series, i);
        g_hash_table_insert(series, each->prefix, each);
    }
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct platform_site));
    struct search search = {platform, routers, series, found};
    g_autofree char *copy = g_strdelimit(g_strdup(list), ";\r\n", ',');
    for (char *rest = copy, *item; (item = node_list_next_item(&rest));)
        if (!node_list_expand(item, MOST_SITES - (int)found->len, add_site, &search, error))
            return NULL;
    if (found->len > 0)
        return g_steal_pointer(&found);
    refuse(platform, list, error);
    return NULL;
}

/* The zone over which servers are spread. Its id is NULL if that is the whole platform. */
static struct zone_contents home_of(const struct platform *platform, const char *id)
{
    const struct zone_contents *zone = id ? g_hash_table_lookup(platform->zones, id) : NULL;
    while (zone && zone->host_count == 0 && (zone->router_count == 0 || platform->router->compute))
        zone = zone->around;
    return zone && zone->host_count < platform->file_host_count
               ? *zone
               : (struct zone_contents){.host_count = platform->file_host_count};
}

/* As an array of int. Gateways only lead to the others, if there are others. */
static GArray *inner_routers(const struct platform *platform, struct zone_contents zone)
{
    GArray *inner = g_array_new(FALSE, FALSE, sizeof(int));
    for (int gateways = 0; inner->len == 0 && gateways < 2; gateways++)
        for (int i = zone.first_router; i < zone.first_router + zone.router_count; i++)
            if (router_at(platform, i)->is_gateway == gateways)
                g_array_append_val(inner, i);
    return inner;
}

GArray *platform_spread_sites(const struct platform *platform, const char *zone, int count)
{
    struct zone_contents home = home_of(platform, zone);
    g_autoptr(GArray) routers = inner_routers(platform, home);
    GArray *sites = g_array_sized_new(FALSE, FALSE, sizeof(struct platform_site), (guint)count);
    for (int i = 0; i < count; i++) {
        struct platform_site site = {
            SITE_OF_HOST, home.first_host + (int)((int64_t)i * home.host_count / count), NULL};
        if (home.host_count == 0)
            site = (struct platform_site){
                SITE_POINT, g_array_index(routers, int, (guint)i % routers->len), NULL};
        g_array_append_val(sites, site);
    }
    return sites;
}

char *platform_describe_spread(const struct platform *platform, const char *zone)
{
    struct zone_contents home = home_of(platform, zone);
    if (home.host_count > 0)
        return home.id ? g_strconcat("spread among the nodes of ", home.id, NULL)
                       : g_strdup("spread among the nodes");
    g_autoptr(GArray) routers = inner_routers(platform, home);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < routers->len; i++)
        g_ptr_array_add(names, g_strdup(router_at(platform, g_array_index(routers, int, i))->name));
    g_autofree char *list = join_some(names);
    return g_strconcat("on ", list, NULL);
}

bool platform_zone_is_a_part(const struct platform *platform, const char *zone)
{
    return home_of(platform, zone).id != NULL;
}

bool platform_has_parts(const struct platform *platform)
{
    for (int i = 0; i < (int)platform->routers->len; i++)
        if (!router_at(platform, i)->is_of_cluster)
            return true;
    return platform_cluster_count(platform) > 1;
}
