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

struct platform_host {
    const char *name;
    int cores;              /* 0 for an added endpoint */
    double speed;           /* flops per second, of one core */
    GHashTable *properties; /* its own and its cluster's, text to text; may be NULL */
    const struct platform_disk *disks;
    int disk_count;
};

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
};

struct platform_request {
    const char *name;         /* a shipped platform or a file; NULL for the built-in cluster */
    const char *xml;          /* if not NULL, the file's text, and `name` is only for messages */
    const char *const *edits; /* NULL-terminated "ID:ATTRIBUTE=VALUE"; may be NULL */
    int ranks;                /* what the built-in cluster must hold */
    int ranks_per_node;       /* 0 if the user did not say */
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

int platform_link_count(const struct platform *platform);
const struct platform_link *platform_link(const struct platform *platform, int link);

int platform_scope_count(const struct platform *platform);
const struct platform_scope *platform_scope(const struct platform *platform, int scope);

/* Adds `count` servers named PREFIX-0 and so on, each with its own full-duplex link, spread evenly
 * over the leaf switches. Returns the host index of the first. Call it before any transfer. */
int platform_add_endpoints(struct platform *platform, const char *prefix, int count,
                           double bandwidth, sim_time latency);
