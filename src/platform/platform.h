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
};

enum {
    PLATFORM_MOST_HOSTS = 1 << 20,
    CLUSTER_MOST_LEVELS = 8,
};

/* Consecutive hosts that are wired alike: a <cluster>, or the hosts of a <zone>. */
struct platform_cluster {
    const char *id;
    enum platform_topology topology;
    int first_host, host_count;
    /* A host's position is a number whose digits have these bases, lowest first. Fat tree: the
     * children of a switch on each level. Torus: the dimensions. Dragonfly: nodes of a router,
     * routers of a chassis, chassis of a group, and groups. Otherwise just the host count. */
    int level_count;
    int sizes[CLUSTER_MOST_LEVELS];
    int parents[CLUSTER_MOST_LEVELS]; /* fat tree: the switches above a child of each level */
    int cables[CLUSTER_MOST_LEVELS];  /* parallel links on each level */
    double bandwidth;                 /* of one link; 0 for a zone, whose links may differ */
    sim_time latency;
    double backbone_bandwidth; /* 0: none */
};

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

/* Adds `count` servers named PREFIX-0 and so on, each with its own full-duplex link, spread evenly
 * over the leaf switches. Returns the host index of the first. Call it before any transfer. */
int platform_add_endpoints(struct platform *platform, const char *prefix, int count,
                           double bandwidth, sim_time latency);

/* Fills `links`, an array of int, with the way from one host to another. From a host to itself,
 * that is out to its switch and back. Returns false if there is no route. */
bool platform_route(const struct platform *platform, int from, int to, GArray *links,
                    sim_time *latency);

enum { PLATFORM_LONGEST_COMPUTED = 2 * CLUSTER_MOST_LEVELS + 1 };

/* The most links that platform_compute_route gives on this platform. */
int platform_longest_computed_route(const struct platform *platform);

/* The same way as platform_route's, if it follows from arithmetic, which is faster than remembering
 * it. Returns the number of links, or else 0. */
int platform_compute_route(const struct platform *platform, int from, int to,
                           int links[PLATFORM_LONGEST_COMPUTED], sim_time *latency);

/* The names of the shipped platforms, sorted and NULL-terminated. The caller frees them. */
char **platform_shipped_names(void);

/* The file that `name` stands for, which the caller frees, or NULL with the nearest name. */
char *platform_find_file(const char *name, GError **error);

#define PLATFORM_BUILT_IN "default"
