/* One call by one rank, and its arguments as the table describes them. */
#pragma once

#include "calls/table.h"

#include <stddef.h>
#include <stdint.h>

struct call {
    enum call_id id;
    bool large;                /* it is the _c form */
    uint32_t site;             /* a site_id */
    const intptr_t *arguments; /* as the program passed them; pointers are the rank's own */
};

/* Its first argument of a kind, or 0 if it has none. */
intptr_t call_argument(const struct call *call, enum call_kind kind);

/* How many elements of an array the call reads, or may fill. It may read an earlier array. */
int64_t call_array_length(const struct call *call, int parameter);

/* Of an array of numbers or handles. A null array holds zeros. */
int64_t call_element(const struct call *call, int parameter, int64_t index);
size_t call_element_size(const struct call *call, int parameter);

/* What the lengths of a call's arrays depend on, besides its other arguments. */
struct call_comm_shape {
    int rank, size, remote_size;
    bool inter;
    int sources, destinations, dimensions; /* of its topology, if it has one */
};

/* Answers from the MPI library in use, about the running rank's handles. They raise no error: all
 * is 0 for a handle that is not valid. */
extern struct call_queries {
    struct call_comm_shape (*comm_shape)(int comm);
    int64_t (*type_parts)(int datatype); /* how many datatypes it was made from */
} call_queries;
