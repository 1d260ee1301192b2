/* What a replayed rank keeps in `objects`, by the numbers that its trace uses. Each kind of MPI
 * object, an enum trace_object, maps to its handle; these are the other kinds. */
#pragma once

#include "trace/codec/schema.h"

enum {
    OBJECT_MEMORY = 16, /* an allocation's base, if MPI chose it */
    OBJECT_ARRAYS,      /* a request's arguments, which must outlast its call */
    OBJECT_EPOCH_OVER,  /* whether MPI_Win_test ended a window's epoch sooner than it did before */
    OBJECT_KIND_BITS = 5
};

static inline uint64_t object_key(unsigned kind, int64_t number)
{
    return (uint64_t)number << OBJECT_KIND_BITS | kind;
}
