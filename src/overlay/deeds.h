/* How a watched process keeps its children in step with simulated time. The supervisor holds a
 * child after each thing that it does, until the watched process has spent the time of that and
 * releases it. So a child that is blocked in the kernel wakes at the simulated time of whatever
 * wakes it, and nothing need know why.
 *
 * The children of one rank, with their descendants, are a brood. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A copy within the kernel counts as reads and writes of this size. */
enum { DEED_COPIED_AT_ONCE = 1 << 20 };

/* What is in the file that overlay_watch_children names. Pairs of strings follow: a folder, and the
 * modelled file system that holds it. The longest folder counts, and children cannot rename between
 * two. */
struct deed_terms {
    int requests, replies; /* the watched process's descriptors of two pipes */
    bool is_script;        /* its child is a script of MPI programs, which is brood 0 unannounced */
};

struct deed_request {
    enum deed_request_kind {
        /* The reply comes when all of the brood are held or blocked. It is a 64-bit size, and the
         * deeds since the last, each followed by its two paths. */
        DEED_SETTLE,
        /* The next child is of this brood. There is no reply but an empty one. */
        DEED_EXPECT_FORK,
        DEED_EXPECT_SPAWN, /* likewise, for one that its parent awaits until it runs a program */
    } kind;
    int brood;
    int released; /* the process that may now go on, or 0 */
    int64_t now;  /* simulated, in picoseconds */
    int64_t date; /* what the children's clocks show at time 0, in seconds */
    bool times_computing;
};

enum deed_kind {
    /* On an open file: */
    DEED_OPEN, /* `detail` has the flags */
    DEED_READ,
    DEED_WRITE,
    DEED_SYNC,
    DEED_RESIZE,
    /* On a name: */
    DEED_LOOK, /* `detail` is 1 if that opens it */
    DEED_STAT, /* needs the size of a regular file */
    DEED_CHANGE,
    DEED_LIST, /* `amount` entries of a folder */
    DEED_MAKE,
    DEED_REMOVE,
    DEED_RENAME,
    DEED_FAILURE, /* of the host; `detail` is the errno */
    /* On nothing: */
    DEED_SYNC_ALL,
    DEED_SLEEP,   /* for the time `amount`. The release ends it */
    DEED_PROGRAM, /* likewise, a script's MPI program has run until the time `amount` */
    DEED_WAKE,    /* a signal has cut either short */
    DEED_PAUSE,   /* its reads of the clock have taken the time `amount` */
    DEED_ALARM,   /* its next timer or timeout is due at the time `amount`; a request sets it off */
    DEED_OUTSIDE, /* `detail` is an enum deed_outside */
    DEED_COMPUTE, /* nanoseconds: `amount` as if unwatched, and `offset` in all */
    DEED_BIRTH,   /* of the process `detail` */
    DEED_REAP,    /* likewise */
    DEED_EXIT,    /* it is about to end */
    DEED_END,     /* `detail` and `amount` are the si_code and si_status of its SIGCHLD */
    DEED_HELD,    /* it waits for its release */
};

/* What a child waits for that comes in real time. */
enum deed_outside { OUTSIDE_NOTHING, OUTSIDE_SOMETHING, OUTSIDE_NETWORK };

/* Times are in picoseconds. */
struct deed {
    enum deed_kind kind;
    int detail;
    int64_t offset, amount;
    int64_t file_size; /* before an open or a rename, and else after; -1 if there was no file */
    int process;       /* 0 for the watched one */
};
