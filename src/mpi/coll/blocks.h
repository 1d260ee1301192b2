/* One side of a collective's data: a block for each peer. */
#pragma once

#include "mpi/core/numbers.h"
#include "mpi/datatype/buffer.h"

/* All zero is no data. */
struct blocks {
    enum { BLOCKS_NONE, BLOCKS_ONE, BLOCKS_EVEN, BLOCKS_LISTED } form; /* ONE serves every peer */
    int peers;
    struct buffer first;     /* of LISTED, an empty block at the base */
    struct block_list *list; /* only those that are not empty */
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

/* The same blocks again, to be cleared apart. A snapshot stays the original's. */
struct blocks blocks_share(const struct blocks *blocks);

void blocks_clear(struct blocks *blocks);

struct buffer blocks_at(const struct blocks *blocks, int peer);
int64_t blocks_size_at(const struct blocks *blocks, int peer);
int64_t blocks_total_size(const struct blocks *blocks);

/* The first peer from `peer` on that is not listed as empty; INT_MAX if there is none. */
int blocks_next(const struct blocks *blocks, int peer);

/* How many steps of `direction`, 1 or -1, lead from `peer` round to a peer that is not listed as
 * empty. The number of peers, if all are. */
int blocks_distance(const struct blocks *blocks, int peer, int direction);

/* These are for data that is packed in the order of the peers, each one's from `starts[peer]` on.
 * Blocks that are filled must have just those sizes. The first is only for listed ones. */
bool blocks_have_sizes(const struct blocks *blocks, const int64_t *starts);
void blocks_fill(const struct blocks *blocks, const int64_t *starts, const char *packed);

/* Moves the data to the simulator's memory, so that the program may change its own. */
void blocks_snapshot(struct blocks *blocks);
