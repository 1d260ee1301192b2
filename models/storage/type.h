/* What sets one kind of file system apart. Each has a file in types/. */
#pragma once

#include <stdbool.h>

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
    bool per_node;           /* every node has its own */
    bool close_to_open;      /* close and fcntl locks flush; open and fcntl locks revalidate */
    bool local_record_locks; /* fcntl locks cost no message */
};

extern const struct fs_type fs_type_default, fs_type_nfs, fs_type_lustre, fs_type_gpfs,
    fs_type_beegfs, fs_type_local, fs_type_burst_buffer, fs_type_disk;
