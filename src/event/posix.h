/* A rank's POSIX file calls on modelled mounts, with all that their time depends on. */
#pragma once

#include "base/simtime.h"
#include "event/channel.h"
#include "event/site.h"

/* Traces store these numbers. */
enum posix_op {
    POSIX_OPEN,     /* file, path, flags; `bytes` is the size that the file had */
    POSIX_CLOSE,    /* file */
    POSIX_READ,     /* file, offset, bytes */
    POSIX_WRITE,    /* file, offset, bytes */
    POSIX_SYNC,     /* file */
    POSIX_TRUNCATE, /* file; `bytes` is the new size */
    POSIX_STAT,     /* path */
    POSIX_UNLINK,   /* path */
    POSIX_RENAME,   /* path, new_path; `bytes` is the size of a regular file */
    POSIX_MKDIR,    /* path; also any other new name that is no file */
    POSIX_SIZE,     /* path; `bytes` is the size to which another process has brought it */
    POSIX_SYNC_ALL, /* all the files of the rank's node */
    /* These return at once. `request` is a number above 0 that the file has not used. */
    POSIX_START_READ,  /* file, request, flags, offset, bytes */
    POSIX_START_WRITE, /* file, request, flags, offset, bytes */
    POSIX_START_SYNC,  /* file, request, flags */
    POSIX_AWAIT,       /* file, request; 0 is all of them */
    /* These return when they are done. */
    POSIX_LOOK_UP,  /* path; needs no size. Also any call that failed */
    POSIX_CHANGE,   /* path; sets its mode, owner or times */
    POSIX_ASK_LOCK, /* path; one request for a lock, or to release it */
    POSIX_LIST,     /* path; `bytes` of the folder's entries, from number `offset` on */
    /* For a rank with children; see rank/offspring.h. */
    POSIX_CUE,    /* it has started or woken one */
    POSIX_FOLLOW, /* waits until child number `file` has taken `request` steps */
    POSIX_OP_COUNT
};

enum posix_flag {
    POSIX_CREATED = 1,     /* the file did not exist */
    POSIX_TRUNCATED = 2,   /* O_TRUNC */
    POSIX_DIRECT = 4,      /* O_DIRECT */
    POSIX_SYNCHRONOUS = 8, /* O_SYNC or O_DSYNC */
    POSIX_IN_TURN = 16,    /* a request begins when the last such one of its file has ended */
    POSIX_APPEND = 32,     /* O_APPEND */
};

/* Fields that an operation does not use are 0 or NULL. */
struct posix_call {
    enum posix_op op;
    int file; /* a number that no other open file of this rank has */
    unsigned flags;
    int64_t offset, bytes;
    const char *path, *new_path; /* as storage_path gives them; good only during the event */
    int64_t request;
};

/* The call has returned. It is emitted on the rank's fiber, outside any MPI call. */
struct posix_event {
    int rank;
    const struct posix_call *call;
    site_id site;
    sim_time start, end;
    sim_time computing; /* the part of a wait for children in which none of them used files */
};
EVENT_CHANNEL(posix);
