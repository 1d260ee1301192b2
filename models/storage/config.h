/* The file systems that a platform and its settings describe. */
#pragma once

#include "models/storage/type.h"
#include "platform/platform.h"

struct filesystem {
    const char *name; /* what its servers and targets are named after */
    const char *zone; /* the ID of --set ID:fs.KEY; NULL if plain --set reaches it */
    const char *mount;
    const struct fs_type *type;
    struct settings settings;
    double *target_speeds;   /* the fraction of each target's speed that is left to the run */
    GArray *striped_folders; /* see folder_stripes.c */
    struct filesystem *drain_to;
    int disk_host; /* the host of a <disk>; otherwise -1 */

    const char *home; /* its zone, if that puts it in a part of the platform */
    /* Of struct platform_site. */
    GArray *switches;      /* those of fs.switches, or NULL */
    GArray *routers;       /* one for each I/O router, or NULL */
    bool is_place_guessed; /* and the user has not been told yet */

    const char *zone_layouts; /* its own zone's or disk's fs.layouts, or NULL */

    /* What a run adds. */
    int number;                                             /* see mount_filesystem_at */
    const struct layout_plan *default_plan, *settings_plan; /* each may be NULL */
    GTree *folder_layouts;                                  /* see folder_layouts.c */
    GHashTable *plain_plans;                                /* see layout_plan.c */
    bool uses_mdt;                                          /* some layout begins there */
    int first_server, first_metadata_server;                /* hosts */
    struct volume *volume;                                  /* unless every node has its own */
    GHashTable *node_volumes;                               /* host to struct volume */
};

struct disk_mount {
    const char *mount;
    struct filesystem *disk;
};

struct folder_mapping {
    const char *folder, *mount;
};

struct storage_config {
    GPtrArray *declared;         /* of struct filesystem; the first holds the working folder */
    GPtrArray *disks;            /* of struct filesystem */
    GHashTable *disk_mounts;     /* host to a GArray of struct disk_mount */
    struct filesystem *fallback; /* for hosts that have nothing else; NULL if there are none */
    GArray *mappings;            /* of struct folder_mapping */
};

bool storage_config_read(struct storage_config *config, const struct platform *platform,
                         const struct settings *settings, GError **error);

/* Makes a file system of `settings`, with the defaults of `type` or, if that is NULL, of fs.type.
 */
struct filesystem *filesystem_new(const char *name, const struct fs_type *type,
                                  const struct settings *settings, GError **error);

int filesystem_server_count(const struct filesystem *filesystem);

bool filesystem_takes_stripe_size(const struct filesystem *filesystem, int64_t size);

/* Copies the fs settings that came from `origin`. */
void filesystem_settings_copy(struct settings *to, const struct settings *from,
                              enum setting_origin origin);

/* Adds the platform's <disk>s and their mounts. `user` holds for each of them, and may be NULL. */
bool disks_read(struct storage_config *config, const struct platform *platform,
                const struct settings *user, GError **error);
