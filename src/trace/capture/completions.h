/* What the program learned of the requests that a call completed or freed. */
#pragma once

#include "trace/codec/record.h"

struct completion {
    int64_t request; /* its number in the trace */
    int source, tag; /* the source is negative if no status gave one */
};

/* `record` is the call's, after capture_end. */
void completions_visit(const struct call *call, const struct trace_record *record,
                       void (*visit)(struct completion completion, void *context), void *context);

/* If it is an MPI_Irecv with a wildcard, where its source is, which the tag follows. Else NULL. */
int64_t *completions_wildcard_of(const struct trace_record *record);
