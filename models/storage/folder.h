/* The names of a volume, the folders that hold them, and the metadata servers that they lie on. The
 * model meets a name when a call uses it. Its records last all run. */
#pragma once

#include "models/storage/volume.h"

struct entry {
    const char *path;
    struct entry *parent;  /* NULL until folder_above has been asked */
    struct folder *folder; /* once it has been used as one */
    enum {
        ENTRY_UNKNOWN, /* it may have been there before the run */
        ENTRY_FILE,
        ENTRY_FOLDER,
        ENTRY_REMOVED,
    } kind;
    uint64_t version;      /* counts changes, and for a folder those of its names too */
    sim_time locked_until; /* at its server, by the last change */
};

/* The locks of a folder's part on one server: until when each is booked. */
struct folder_stripe {
    sim_time indexed_until, changed_until, listed_until;
};

struct folder {
    struct entry *entry;
    uint64_t number; /* its own, in the order in which the model met them */
    int first_server, stripe_count;
    struct folder_stripe *stripes;
    struct folder_token *token; /* see folder_token.c */
};

struct entry *entry_at(struct volume *volume, const char *path);

struct folder *entry_as_folder(struct volume *volume, struct entry *entry);

struct folder *folder_above(struct volume *volume, struct entry *entry);

/* Places a new folder, on the server after the last one's. */
void folder_make(struct volume *volume, struct entry *entry);

/* Gives the kind of `from` to `to`, and with it a folder's place and locks. */
void entry_rename(struct entry *from, struct entry *to);

/* The stripe of its folder that holds `entry`. */
int folder_stripe_of(const struct folder *folder, const struct entry *entry);

struct metadata_server *folder_server(struct volume *volume, const struct folder *folder,
                                      int stripe);

/* The server that holds `entry`. */
struct metadata_server *entry_server(struct volume *volume, struct entry *entry);
