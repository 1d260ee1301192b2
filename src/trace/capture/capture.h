/* Turns the arguments of a rank's MPI calls into records. It serves both a simulated run and the
 * recorder on real MPICH, so it needs only libc, mpi.h and call_queries. */
#pragma once

#include "trace/capture/memory.h"
#include "trace/codec/record.h"

/* One rank's. It starts as zeros. */
struct capture {
    struct map objects; /* by handle */
    int64_t last_object;
    struct memory_names memory;
};

/* Starts a record with the inputs of a call that traces keep. Its site and times are the caller's
 * to fill. */
void capture_begin(struct capture *capture, const struct call *call, struct trace_record *record);

/* Adds the results. `host` is for TRACE_HOST, and may be NULL. Returns false if the record would
 * add nothing to the trace. */
bool capture_end(struct capture *capture, const struct call *call, int result, const char *host,
                 struct trace_record *record);

/* Completes the record of a call that never returned. False if the rank crashed on one of the
 * call's own pointers, and so there is no record. */
bool capture_abandon(struct trace_record *record);
