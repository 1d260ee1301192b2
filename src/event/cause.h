/* Why simulated time passes. Every delay names its cause, which gives the critical path. */
#pragma once

#define CAUSES(X) \
    X(COMPUTE, "compute")                 /* the program's own work, and sleeps */ \
    X(SOFTWARE, "mpi_overhead")           /* the MPI library's processor time, and polls */ \
    X(LATENCY, "latency")                 /* a message in flight */ \
    X(BANDWIDTH, "bandwidth")             /* bytes passing a link or a memory bus */ \
    X(CONTENTION, "link_contention")      /* queued behind other traffic */ \
    X(LOCK_WAIT, "lock_wait")             /* an RMA lock, or atomics queued at a target */ \
    X(TARGET_PROGRESS, "target_progress") /* a target that is outside MPI */ \
    X(EXCHANGE, "exchange")               /* the exchange phase of collective I/O */ \
    X(FILE_LOCK, "file_lock")             /* a file system's locks and tokens */ \
    X(STORAGE, "storage")                 /* data on its way to or from a device */ \
    X(METADATA, "metadata")               /* opens, creates and stats */

enum cause {
#define X(name, text) CAUSE_##name,
    CAUSES(X)
#undef X
        CAUSE_COUNT
};

/* Its name in the JSON summary. */
const char *cause_name(enum cause cause);
