/* One side of a collective's data: a block for each peer. */
#pragma once

#include "mpi/core/numbers.h"
#include "mpi/datatype/buffer.h"

struct block {
    int64_t offset; /* in bytes */
    int64_t count;
    struct datatype *type;
};

/* All zero is no data. */
struct blocks {
    enum { BLOCKS_NONE, BLOCKS_ONE, BLOCKS_EVEN, BLOCKS_LISTED } form; /* ONE serves every peer */
    int peers;
    struct buffer first; /* of LISTED, only the owner and the base */
    struct block *list;
    void *snapshot;
};

/* These check a call's arguments. What they make holds its types until blocks_clear. */
int blocks_one(struct blocks *blocks, const void *base, int64_t count, MPI_Datatype type);
int blocks_even(struct blocks *blocks, int peers, const void *base, int64_t count,
                MPI_Datatype type);
/* Displacements count extents of `type`, or bytes if there is a type for each peer in `types`. */
int blocks_listed(struct blocks *blocks, int peers, const void *base, struct numbers counts,
                  struct numbers displacements, MPI_Datatype type, const MPI_Datatype *types);

/* One of another's blocks, as MPI_IN_PLACE asks for. */
void blocks_pick(struct blocks *blocks, const struct blocks *from, int peer);

void blocks_clear(struct blocks *blocks);

struct buffer blocks_at(const struct blocks *blocks, int peer);
int64_t blocks_size_at(const struct blocks *blocks, int peer);
int64_t blocks_total_size(const struct blocks *blocks);

/* Moves the data to the simulator's memory, so that the program may change its own. */
void blocks_snapshot(struct blocks *blocks);
