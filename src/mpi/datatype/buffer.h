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

/* The same, for data that goes to or comes from `peer`. MPI_PROC_NULL has none, so then any pointer
 * will do, and the buffer is empty. */
static inline int buffer_resolve_for(int peer, const void *base, int64_t count, MPI_Datatype type,
                                     struct buffer *buffer)
{
    return buffer_resolve(base, peer == MPI_PROC_NULL ? MIN(count, 0) : count, type, buffer);
}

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

/* Where the byte at `offset` from the base is now. As with rank_memory, it is good for one run. */
static inline char *buffer_at(const struct buffer *buffer, int64_t offset)
{
    char *address = (char *)((uintptr_t)buffer->base + (uintptr_t)offset);
    return buffer->owner ? rank_memory(buffer->owner, address) : address;
}

/* Whether some of it is in another process, where buffer_at does not reach. */
bool buffer_is_far(const struct buffer *buffer);

/* Whether all its data follows the place that buffer_at gives for the first byte. */
bool buffer_is_one_run(const struct buffer *buffer);

/* Visits, in order, the runs that hold those bytes of its data. `first` is where the first of
 * `runs` is now, and the others follow at their stride. The visits are made in the process that has
 * them. Not for a replay. */
void buffer_walk(const struct buffer *buffer, struct range data,
                 void (*visit)(char *first, struct strided runs, void *context), void *context);
