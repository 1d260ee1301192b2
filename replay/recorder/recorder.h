/* Records the MPI calls of one process on a real MPI. */
#pragma once

#include "trace/codec/record.h"

struct recording {
    struct call call;
    bool kept;
    struct trace_record record;
    char *host;
};

void recorder_begin(struct recording *recording, const void *return_address);

/* Returns `result`. */
int recorder_end(struct recording *recording, int result);
