/* Typed data in some rank's memory. These functions find the memory of a rank that is swapped out,
 * never block, and touch nothing in a replay. */
#pragma once

#include "mpi/datatype/datatype.h"

struct buffer {
    const struct rank *owner; /* NULL for the simulator's own memory */
    char *base;
    int64_t count;
    struct datatype *type; /* not held: hold it if the buffer outlives the call */
};

/* Checks a call's three arguments as MPICH does, and makes a buffer of the running rank. */
int buffer_resolve(const void *base, int64_t count, MPI_Datatype type, struct buffer *buffer);

/* The simulator's own bytes. */
struct buffer buffer_of_bytes(void *bytes, int64_t size);

static inline int64_t buffer_size(const struct buffer *buffer)
{
    return buffer->count * buffer->type->size;
}

/* Bytes [data.begin, data.end) of its data, to or from the simulator's memory. */
void buffer_pack(const struct buffer *from, struct range data, void *packed);
void buffer_unpack(const struct buffer *to, struct range data, const void *packed);

/* Copies the first `bytes` of data. */
void buffer_copy(const struct buffer *to, const struct buffer *from, int64_t bytes);

/* All its data, packed into new memory that the caller frees with g_free. NULL in a replay. */
void *buffer_snapshot(const struct buffer *buffer);
