/* The sizes of the ranks' blocks in MPI_Allgatherv or MPI_Reduce_scatter, where they differ. */
#pragma once

#include "mpi/core/numbers.h"

struct uneven;

enum { UNEVEN_SHORTEST_PIECE = 32768 };

/* Blocks of counts[i] x `unit` bytes. NULL if they are all equal. Hold and release accept NULL. */
struct uneven *uneven_new(struct numbers counts, int size, int64_t unit);
struct uneven *uneven_hold(struct uneven *blocks);
void uneven_release(struct uneven *blocks);

/* The bytes of `count` blocks from `first` on. The first block follows the last. */
int64_t uneven_bytes(const struct uneven *blocks, int first, int count);

/* MPICH's ring cuts blocks into pieces as long as the shortest block, or UNEVEN_SHORTEST_PIECE if
 * that is more. An empty block takes a round too. Returns the bytes that a rank sends in a round,
 * or -1 past its last. */
int64_t uneven_ring_piece(const struct uneven *blocks, int rank, int round);

/* A ring's work. All but the first are means over the blocks. */
struct ring_load {
    int64_t largest; /* message */
    double bytes, messages, rounds;
};
struct ring_load uneven_ring_load(const struct uneven *blocks);
