/* The steps that algorithms are made of, by the file that holds them. */
#pragma once

#include "mpi/coll/schedule/schedule.h"

/* copies.c */
coll_step step_copy_input, step_copy_buffer, step_copy_own_block, step_copy_root_block,
    step_copy_all_blocks, step_copy_own_share;

/* direct.c: each message goes straight from its owner to the rank that needs it. */
coll_step step_root_to_first, step_first_to_root, step_last_to_first, step_last_to_root,
    step_to_next, step_shared_bcast, step_shared_barrier, step_linear_spread, step_linear_gather,
    step_linear_reduce, step_gather_on_request, step_chain_scan;

/* pairs.c: every rank has a message for every other. */
coll_step step_linear_allgather, step_scattered_allgather, step_linear_alltoall,
    step_scattered_alltoall, step_pairwise_alltoall, step_shifted_alltoall, step_replace_in_order,
    step_replace_by_distance, step_alltoall_between_sides, step_pairwise_reduce;

/* binomial.c: a tree in which a rank deals with one child after another. */
coll_step step_binomial_bcast, step_binomial_scatter, step_binomial_scatter_shares,
    step_binomial_gather, step_binomial_reduce, step_first_to_root_if_ordered;

/* trees.c: trees that carry segments, in which a rank deals with all its children at once. */
coll_step step_knomial_bcast, step_near_first_bcast, step_binary_bcast, step_chain_bcast,
    step_binary_bcast_halves, step_swap_halves, step_knomial_reduce, step_binary_reduce,
    step_chain_reduce, step_in_order_reduce;

/* butterflies.c: a power of two of the ranks exchange, and stand in for the others. */
coll_step step_fold, step_fold_by_halves, step_unfold, step_unfold_share, step_doubling_reduce,
    step_halving_reduce, step_doubling_back, step_gather_back, step_halving_to_owners,
    step_halving_to_mirrors, step_mirrors_to_owners, step_doubling_barrier;

/* doubling.c: recursive doubling among any number of ranks. */
coll_step step_doubling_allgather, step_doubling_allgather_shares, step_doubling_reduce_scatter,
    step_doubling_scan;

/* shifts.c: in each round every rank sends the same distance around the team. */
coll_step step_dissemination, step_bruck_allgather, step_bruck_alltoall, step_ring_allgather,
    step_ring_allgather_shares, step_ring_reduce_elements, step_ring_allgather_elements,
    step_ring_reduce_shares, step_neighbor_exchange;
