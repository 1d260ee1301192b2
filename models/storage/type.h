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
    enum {
        PARTIAL_PAGES_FREE,
        PARTIAL_PAGES_AT_CLIENT, /* it reads a page before it writes part of it */
        PARTIAL_PAGES_AT_SERVER,
    } partial_pages;
    const struct fs_default *on_disks; /* further defaults under fs.medium=disk; may be NULL */
    bool ideal_targets;                /* they have no medium, unless fs.medium names one */
    bool one_buffer;                   /* a node's writes to a file take turns; see file_buffer.c */
    bool per_node;                     /* every node has its own */
    bool close_to_open;      /* close and fcntl locks flush; open and fcntl locks revalidate */
    bool local_record_locks; /* fcntl locks cost no message */
};

/* Gives the settings that nobody chose the values of the type, and of its targets' medium. */
void fs_type_apply_defaults(const struct fs_type *type, struct settings *settings);

extern const struct fs_type fs_type_default, fs_type_nfs, fs_type_lustre, fs_type_gpfs,
    fs_type_beegfs, fs_type_local, fs_type_burst_buffer, fs_type_disk;
