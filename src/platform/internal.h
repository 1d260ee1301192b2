/* What the files of this folder share. */
#pragma once

#include "platform/document.h"
#include "platform/platform.h"

/* A server that Farside added. */
struct endpoint {
    struct platform_site site;
    int beside;   /* what the router takes for it: a host of its switch, or its point */
    int stand_in; /* another host of that switch, for routes from `beside` itself; or -1 */
    int link_up;  /* the link down is the next one */
};

/* A <router>, or that of a flat cluster. */
struct named_router {
    const char *name;
    bool is_of_cluster, is_gateway;
};

/* What a <zone> or <cluster> holds, at any depth. */
struct zone_contents {
    const char *id;
    const struct zone_contents *around;
    int first_host, host_count;
    int first_router, router_count;
};

/* Where the links and routes of the file's own hosts come from. Its points are numbered after those
 * hosts: the named routers under SimGrid, or a fat tree's switches from the leaves up. */
struct router {
    int link_count;
    void (*describe_link)(const struct router *router, int link, struct platform_link *into);
    char *(*name_link)(const struct router *router, int link);
    /* Appends the links between two different hosts or points. With `compute`, one is a point. */
    bool (*route)(const struct router *router, int from, int to, GArray *links, sim_time *latency);
    /* As platform_compute_route, but its first and last link are those of the first cards. */
    int (*compute)(const struct router *router, const struct route_ends *ends, uint32_t way,
                   int *links, sim_time *latency);
    /* With `compute`. */
    int host_link_count; /* the links of hosts come first */
    int longest_static, longest_other;
};

/* What the file says will change over time, as messages. Both may be NULL. */
struct platform_changes {
    GHashTable *of_hosts; /* by the id of a host or a cluster */
    char *of_link;        /* the first */
};

struct platform {
    char *name;
    char *xml;
    GStringChunk *texts;
    GPtrArray *hosts;       /* struct platform_host */
    GHashTable *host_index; /* name to index + 1 */
    GPtrArray *clusters;    /* struct platform_cluster */
    GPtrArray *scopes;      /* struct platform_scope */
    GArray *routers;        /* struct named_router */
    GHashTable *zones;      /* id to struct zone_contents */
    int file_host_count;
    GArray *endpoints; /* struct endpoint, for the hosts after the file's */
    struct router *router;
    struct platform_changes changes;
    /* The file's links are the router's, and then the hosts' again for each further card. */
    int file_link_count;
    struct platform_link *links; /* the file's, each filled in when it is first asked for */
    GPtrArray *added_links;      /* struct platform_link, for the links after the file's */
};

/* It reads older versions too, since upgrading drops some of these. */
void changes_collect(xmlNode *root, struct platform_changes *changes);
void changes_forget(struct platform_changes *changes);

/* The XML of a cluster that holds this many ranks, or NULL if it would be too large. */
char *built_in_xml(int ranks, int ranks_per_node, GError **error);

/* The numbers of a cluster's or a cabinet's hosts, as an array of int. */
GArray *cluster_read_radical(const xmlNode *element, GError **error);

/* Fills in the shape and the links of a <cluster> whose host count is known. */
bool cluster_read_topology(const xmlNode *element, struct platform_cluster *cluster,
                           GError **error);

/* Makes a flat cluster the hypercube that the text of network.hypercube describes. */
bool cluster_read_hypercube(const char *text, struct platform_cluster *cluster, GError **error);

/* Fails past the limit on cables, with a message that lacks its subject. */
bool cluster_check_cables(const struct platform_cluster *cluster, GError **error);

/* The hosts that hang off one switch, or 0 where a host is its own router. */
static inline int cluster_leaf_size(const struct platform_cluster *cluster)
{
    bool switched = cluster->topology != TOPOLOGY_ROUTED && cluster->topology != TOPOLOGY_TORUS;
    return switched ? cluster->sizes[0] : 0;
}

/* SimGrid leaves a dragonfly's group for group g from router g of its first chassis. */
static inline bool cluster_fits_simgrid(const struct platform_cluster *cluster)
{
    return cluster->topology != TOPOLOGY_DRAGONFLY || cluster->sizes[3] <= cluster->sizes[1];
}

/* Gives the clusters the cards, cables and shape that settings ask for. `is_computed` says that the
 * platform is one cluster with routes by arithmetic; any other refuses those settings. */
bool wiring_apply(struct platform *platform, bool is_computed, const struct settings *settings,
                  GError **error);

/* Adds the hosts, disks and clusters, and checks that ids are unique and that routes use them. */
bool inventory_read(struct platform *platform, xmlNode *root, GError **error);

/* The <prop>s directly inside `element`, text to text, or NULL if it has none. */
GHashTable *inventory_read_properties(struct platform *platform, xmlNode *element);

/* Adds a host under its name. Returns false if that is taken. */
bool inventory_add_host(struct platform *platform, const char *name, struct platform_host host);

/* Applies <config> and the properties that are settings, and makes the scopes. */
bool properties_apply(struct platform *platform, xmlNode *root, struct settings *settings,
                      GError **error);

/* Whether `key` begins as some setting does, and so must be one. */
bool is_in_settings_area(const char *key);

/* Fails at a <prop> outside those areas whose id is a misspelling of one that Farside reads. Only
 * warns if that is in doubt, or with `lenient`. */
bool spelling_check(xmlNode *root, bool lenient, GError **error);

struct router *simgrid_router_new(const struct platform *platform, xmlNode *root, GError **error);
