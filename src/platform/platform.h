/* The modelled machine: hosts, links, disks and routes, read from SimGrid's XML. */
#pragma once

#include "base/place.h"
#include "base/settings.h"

struct platform;

struct platform_disk {
    const char *id;
    double read_bandwidth, write_bandwidth;
    GHashTable *properties; /* text to text; may be NULL */
};

enum platform_topology {
    TOPOLOGY_ROUTED, /* hosts joined by explicit routes */
    TOPOLOGY_FLAT,   /* each host has a link to one switch */
    TOPOLOGY_FAT_TREE,
    TOPOLOGY_TORUS,
    TOPOLOGY_DRAGONFLY,
    TOPOLOGY_HYPERCUBE, /* of switches */
};

enum {
    PLATFORM_MOST_HOSTS = 1 << 20,
    PLATFORM_MOST_CARDS = 16,
    CLUSTER_MOST_LEVELS = 8,
};

struct platform_cable {
    double bandwidth;
    sim_time latency;
};

/* Consecutive hosts that are wired alike: a <cluster>, or the hosts of a <zone>. */
struct platform_cluster {
    const char *id;
    enum platform_topology topology;
    int first_host, host_count;
    /* A host's position is a number whose digits have these bases, lowest first. Fat tree: the
     * children of a switch on each level. Torus: the dimensions. Dragonfly: nodes of a router,
     * routers of a chassis, chassis of a group, and groups. Hypercube: nodes of a switch, and 2
     * for each dimension; the last positions may be empty. Otherwise just the host count. */
    int level_count;
    int sizes[CLUSTER_MOST_LEVELS];
    int parents[CLUSTER_MOST_LEVELS]; /* fat tree: the switches above a child of each level */
    int cables[CLUSTER_MOST_LEVELS];  /* parallel links on each level */
    double bandwidth;                 /* of a host's link; 0 for a zone, whose links may differ */
    sim_time latency;
    double backbone_bandwidth; /* 0: none */
    struct platform_cable switch_cable, global_cable;
    int cards;           /* of each host */
    bool spreads_cables; /* dragonfly: each cable between two groups has routers of its own */
};

static inline bool platform_has_global_cables(const struct platform_cluster *cluster)
{
    return cluster->topology == TOPOLOGY_DRAGONFLY ||
           (cluster->topology == TOPOLOGY_FAT_TREE && cluster->level_count > 2);
}

/* One cable of a level. Those of level 0 are the hosts'. */
static inline struct platform_cable platform_cable(const struct platform_cluster *cluster,
                                                   int level)
{
    if (level == 0)
        return (struct platform_cable){cluster->bandwidth, cluster->latency};
    bool is_global = level == cluster->level_count - 1 && platform_has_global_cables(cluster);
    return is_global ? cluster->global_cable : cluster->switch_cable;
}

struct platform_host {
    const char *name;
    int cores;              /* 0 for an added endpoint */
    double speed;           /* flops per second, of one core */
    GHashTable *properties; /* its own and its cluster's, text to text; may be NULL */
    const struct platform_disk *disks;
    int disk_count;
    const struct platform_cluster *cluster; /* NULL for an added endpoint */
    double loopback_bandwidth;              /* 0 if the file gives none */
    sim_time loopback_latency;              /* -1 if the file gives none */
};

static inline bool platform_can_compute(const struct platform_host *host)
{
    return host->cores > 0 && host->speed > 0;
}

struct platform_link {
    const char *name;
    double bandwidth;
    sim_time latency;
    bool shared; /* false for a FATPIPE, which gives every transfer the whole bandwidth */
};

/* Properties whose keys are settings but which hold for one thing only, such as one of several
 * file systems: the <prop>s of a zone that has a "fs.mount". */
struct platform_scope {
    const char *id;
    struct settings settings; /* the platform's, with this zone's properties on top */
    GHashTable *properties;   /* the zone's own, text to text */
};

struct platform_request {
    const char *name;         /* a shipped platform or a file; NULL for the built-in cluster */
    const char *xml;          /* if not NULL, the file's text, and `name` is only for messages */
    const char *const *edits; /* NULL-terminated "ID:ATTRIBUTE=VALUE"; may be NULL */
    int ranks;                /* what the built-in cluster must hold */
    int ranks_per_node;       /* 0 if the user did not say */
    bool is_recorded;         /* `xml` is a trace's, where no user can mend a misspelling */
    bool always_simgrid;      /* let SimGrid route even what needs only arithmetic */
};

/* Loads a platform, and applies the settings that it carries with SETTING_FROM_PLATFORM. Returns
 * NULL with the file, line and cause. A process loads one platform only, as SimGrid is global. */
struct platform *platform_load(const struct platform_request *request, struct settings *settings,
                               GError **error);

/* Fails if the file has a link, or a host of these places, change over time. */
bool platform_check_steady(const struct platform *platform, const struct place *places, int count,
                           GError **error);

const char *platform_name(const struct platform *platform);

/* The XML after edits, from which the same platform loads again. NULL for the built-in cluster. */
const char *platform_xml(const struct platform *platform);

/* Hosts are in the order of the file. Added endpoints follow them. */
int platform_host_count(const struct platform *platform);
const struct platform_host *platform_host(const struct platform *platform, int host);
/* -1 if there is none of that name. */
int platform_find_host(const struct platform *platform, const char *name);

int platform_cluster_count(const struct platform *platform);
const struct platform_cluster *platform_cluster(const struct platform *platform, int cluster);

int platform_link_count(const struct platform *platform);
const struct platform_link *platform_link(const struct platform *platform, int link);
/* The same without the cost of making its name, which may be NULL. */
struct platform_link platform_link_figures(const struct platform *platform, int link);

int platform_scope_count(const struct platform *platform);
const struct platform_scope *platform_scope(const struct platform *platform, int scope);

/* Where an added endpoint hangs. */
struct platform_site {
    enum {
        SITE_OF_HOST, /* the host's switch, or the host itself where it has none */
        SITE_POINT,   /* a <router>, or a switch above the leaves */
        SITE_APART,   /* one switch without limits, which only other such endpoints reach */
    } kind;
    int index;
    const char *name; /* as the user gave it; NULL if Farside chose the site */
};

/* The sites of a Slurm node list of switches, routers and hosts, as an array that the caller frees.
 * Returns NULL with the names that there are. */
GArray *platform_find_sites(const struct platform *platform, const char *list, GError **error);

/* `count` sites, spread evenly over the hosts of a zone or else its routers. A zone with neither
 * stands for the one around it, and NULL for the whole platform. The caller frees the array. */
GArray *platform_spread_sites(const struct platform *platform, const char *zone, int count);

/* Where those are, for people to read. The caller frees it. */
char *platform_describe_spread(const struct platform *platform, const char *zone);

/* Whether those are in a part of the platform, and not among all its hosts. */
bool platform_zone_is_a_part(const struct platform *platform, const char *zone);

/* Whether it has several zones of hosts, or a <router>. */
bool platform_has_parts(const struct platform *platform);

/* The switches and routers that have names, as a node list. The caller frees it. */
char *platform_describe_sites(const struct platform *platform);

/* Adds a host with a full-duplex link of its own, and returns its index. Call it before any
 * transfer. */
int platform_add_endpoint(struct platform *platform, const char *name, struct platform_site site,
                          struct platform_cable cable);

/* The same for `count` named PREFIX-0 and so on, on the sites in turn. Returns the first. */
int platform_add_endpoints(struct platform *platform, const char *prefix, int count,
                           const GArray *sites, struct platform_cable cable);

/* Fills `links`, an array of int, with the way from one host to another. From a host to itself,
 * that is out to its switch and back. Returns false if there is no route. */
bool platform_route(const struct platform *platform, int from, int to, GArray *links,
                    sim_time *latency);

/* The network cards of each of the file's hosts. An added endpoint has one. */
int platform_card_count(const struct platform *platform);

/* What that card has in place of a link of its host's first card. Any other link is itself. */
int platform_card_link(const struct platform *platform, int link, int card);

struct route_ends {
    int from, to; /* hosts */
    int from_card, to_card;
};

enum { PLATFORM_LONGEST_COMPUTED = 2 * CLUSTER_MOST_LEVELS + 1, ROUTE_STATIC = 0 };

/* The most links that platform_compute_route gives on this platform, or 0 if it gives none. The
 * second is for ways other than ROUTE_STATIC, and is 0 if the platform has no choice of them. */
int platform_longest_static_route(const struct platform *platform);
int platform_longest_other_route(const struct platform *platform);

/* A route that follows from arithmetic, which is faster than remembering it. Returns the number of
 * links, or else 0. Between first cards, the way ROUTE_STATIC is platform_route's. Any other number
 * picks one of the ways between the same two switches, as if at random; it may be a longer one. */
int platform_compute_route(const struct platform *platform, const struct route_ends *ends,
                           uint32_t way, int links[PLATFORM_LONGEST_COMPUTED], sim_time *latency);

/* The names of the shipped platforms, sorted and NULL-terminated. The caller frees them. */
char **platform_shipped_names(void);

/* The file that `name` stands for, which the caller frees, or NULL with the nearest name. */
char *platform_find_file(const char *name, GError **error);

#define PLATFORM_BUILT_IN "default"
#define PLATFORM_BUILT_IN_SPEED 50e9

bool platform_is_built_in(const struct platform *platform);
