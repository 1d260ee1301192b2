/* What sets one kind of file system apart. Each has a file in types/. */
#pragma once

#include "base/settings.h"

struct fs_default {
    const char *key, *value;
};

struct fs_type {
    const char *name;
    const struct fs_default *defaults; /* up to one with no key */
    enum {
        STRIPING_NONE,     /* a file lies on one target */
        STRIPING_PER_FILE, /* hints may choose the count and size */
        STRIPING_FIXED,
    } striping;
    enum {
        LOCKING_NONE,
        LOCKING_EXTENTS, /* on pages, for each target apart; a holder gives up its whole lock */
        LOCKING_TOKENS,  /* on blocks, for the whole file; a holder gives up only one side */
    } locking;
    bool has_lfs_layouts; /* progressive, overstriped, and only in multiples of 64 KiB */
    enum {
        PARTIAL_PAGES_FREE,
        PARTIAL_PAGES_AT_CLIENT, /* it reads a page before it writes part of it */
        PARTIAL_PAGES_AT_SERVER,
    } partial_pages;
    const struct fs_default *on_disks; /* further defaults under fs.medium=disk; may be NULL */
    bool ideal_targets;                /* they have no medium, unless fs.medium names one */
    bool one_buffer;                   /* a node's writes to a file take turns; see file_buffer.c */
    bool gathers_reads;                /* neighbours that wait for their turn leave together */
    bool per_node;                     /* every node has its own */
    bool close_to_open;      /* close and fcntl locks flush; open and fcntl locks revalidate */
    bool local_record_locks; /* fcntl locks cost no message */

    enum {
        FOLDERS_NONE,          /* names are spread over the metadata servers, each on its own */
        FOLDERS_ON_ONE_SERVER, /* a folder's names lie together */
        FOLDERS_STRIPED,       /* the same, unless the folder is striped */
        FOLDERS_UNDER_TOKENS,  /* clients do the work, and servers only grant tokens */
    } folders;
    enum {
        OBJECTS_NONE,        /* calls on a name leave the targets alone */
        OBJECTS_MADE_AHEAD,  /* a create takes them from a stock, and only they know the size */
        OBJECTS_WHEN_NEEDED, /* they know an open file's size; a remove waits for them */
    } objects;
    bool keeps_only_folders; /* clients cache no attributes of files */
};

/* Gives the settings that nobody chose the values of the type, and of its targets' medium. */
void fs_type_apply_defaults(const struct fs_type *type, struct settings *settings);

static inline bool fs_type_places_folders(const struct fs_type *type)
{
    return type->folders == FOLDERS_ON_ONE_SERVER || type->folders == FOLDERS_STRIPED;
}

extern const struct fs_type fs_type_default, fs_type_nfs, fs_type_lustre, fs_type_gpfs,
    fs_type_beegfs, fs_type_local, fs_type_burst_buffer, fs_type_disk;
