#include "mpi/coll/algorithm.h"

#include "mpi/coll/compose.h"
#include "mpi/coll/schedule/steps.h"

const char *const coll_pattern_names[] = {
#define PATTERN(constant, name) #name,
#include "mpi/coll/patterns.def"
    NULL};

enum {
#define PATTERN(constant, name) constant = 1 << COLL_##constant,
#include "mpi/coll/patterns.def"
    ALLGATHERS = ALLGATHER | ALLGATHERV,
    ALLTOALLS = ALLTOALL | ALLTOALLV,
    REDUCE_SCATTERS = REDUCE_SCATTER | REDUCE_SCATTER_BLOCK,
};

#define ROW(word, served, ...) \
    { \
        .name = word, .patterns = served, __VA_ARGS__ \
    }
#define STEPS(...) .steps = {__VA_ARGS__}
#define COMPOSED(composer, up, across, down) .compose = (composer), .parts = {up, across, down}

/* clang-format off */
const struct coll_algorithm coll_algorithms[] = {
    ROW("dissemination", BARRIER, STEPS(step_dissemination)),
    ROW("recursive_doubling", BARRIER, STEPS(step_doubling_barrier)),
    ROW("shared", BARRIER, STEPS(step_shared_barrier), .needs = NEEDS_ONE_NODE),
    ROW("gather_then_bcast", BARRIER | ALLGATHER,
        COMPOSED(compose_gather_then_bcast, GATHER, 0, BCAST)),
    ROW("two_level", BARRIER, COMPOSED(compose_two_level_barrier, BARRIER, BARRIER, BCAST),
        .needs = NEEDS_LEVELS),

    ROW("binomial", BCAST, STEPS(step_binomial_bcast)),
    ROW("knomial", BCAST, STEPS(step_knomial_bcast), .takes = TAKES_SEGMENT | TAKES_RADIX),
    ROW("near_first_binomial", BCAST, STEPS(step_near_first_bcast),
        .takes = TAKES_SEGMENT | TAKES_SWAP_ROOT),
    ROW("binary", BCAST, STEPS(step_binary_bcast), .takes = TAKES_SEGMENT),
    ROW("split_binary", BCAST, STEPS(step_binary_bcast_halves, step_swap_halves),
        .takes = TAKES_SEGMENT),
    ROW("chain", BCAST, STEPS(step_chain_bcast), .takes = TAKES_SEGMENT | TAKES_SWAP_ROOT),
    ROW("linear", BCAST, STEPS(step_linear_spread), .takes = TAKES_BATCH),
    ROW("shared", BCAST, STEPS(step_shared_bcast), .needs = NEEDS_ONE_NODE, .takes = TAKES_SEGMENT),
    ROW("scatter_doubling", BCAST,
        STEPS(step_binomial_scatter_shares, step_doubling_allgather_shares)),
    ROW("scatter_ring", BCAST, STEPS(step_binomial_scatter_shares, step_ring_allgather_shares)),
    ROW("two_level", BCAST, COMPOSED(compose_two_level_bcast, 0, BCAST, BCAST),
        .needs = NEEDS_LEVELS),
    ROW("two_level_from_root", BCAST, COMPOSED(compose_two_level_bcast_from_root, 0, BCAST, BCAST),
        .needs = NEEDS_LEVELS),

    ROW("binomial", REDUCE,
        STEPS(step_copy_input, step_binomial_reduce, step_first_to_root_if_ordered)),
    ROW("knomial", REDUCE, STEPS(step_knomial_reduce, step_first_to_root_if_ordered),
        .takes = TAKES_SEGMENT | TAKES_RADIX | TAKES_SWAP_ROOT),
    ROW("binary", REDUCE, STEPS(step_binary_reduce),
        .needs = NEEDS_COMMUTATIVE, .takes = TAKES_SEGMENT),
    ROW("in_order_binary", REDUCE, STEPS(step_in_order_reduce, step_last_to_root),
        .takes = TAKES_SEGMENT),
    ROW("chain", REDUCE, STEPS(step_chain_reduce),
        .needs = NEEDS_COMMUTATIVE, .takes = TAKES_SEGMENT | TAKES_SWAP_ROOT),
    ROW("linear", REDUCE, STEPS(step_linear_reduce), .takes = TAKES_BATCH),
    ROW("halving_gather", REDUCE,
        STEPS(step_copy_input, step_fold, step_halving_reduce, step_gather_back),
        .needs = NEEDS_COMMUTATIVE, .takes = TAKES_LONG_LAST, .style = STYLE_EVEN_STAYS),
    ROW("rabenseifner", REDUCE,
        STEPS(step_copy_input, step_fold_by_halves, step_halving_reduce, step_gather_back),
        .needs = NEEDS_COMMUTATIVE, .style = STYLE_EVEN_STAYS | STYLE_HALVE_WINDOW),
    ROW("two_level", REDUCE, COMPOSED(compose_two_level_reduce, REDUCE, REDUCE, 0),
        .needs = NEEDS_LEVELS | NEEDS_COMMUTATIVE),
    ROW("two_level_to_first", REDUCE, COMPOSED(compose_two_level_reduce_to_first, REDUCE, REDUCE, 0),
        .needs = NEEDS_LEVELS | NEEDS_COMMUTATIVE),

    ROW("recursive_doubling", ALLREDUCE,
        STEPS(step_copy_input, step_fold, step_doubling_reduce, step_unfold)),
    ROW("halving_doubling", ALLREDUCE,
        STEPS(step_copy_input, step_fold, step_halving_reduce, step_doubling_back, step_unfold),
        .needs = NEEDS_COMMUTATIVE, .takes = TAKES_LONG_LAST),
    ROW("rabenseifner", ALLREDUCE,
        STEPS(step_copy_input, step_fold_by_halves, step_halving_reduce, step_doubling_back,
              step_unfold),
        .needs = NEEDS_COMMUTATIVE, .style = STYLE_EVEN_STAYS | STYLE_HALVE_WINDOW),
    ROW("ring", ALLREDUCE,
        STEPS(step_copy_input, step_ring_reduce_elements, step_ring_allgather_elements),
        .needs = NEEDS_COMMUTATIVE),
    ROW("reduce_then_bcast", ALLREDUCE, COMPOSED(compose_reduce_then_bcast, REDUCE, 0, BCAST)),
    ROW("two_level", ALLREDUCE, COMPOSED(compose_two_level_allreduce, REDUCE, ALLREDUCE, BCAST),
        .needs = NEEDS_LEVELS | NEEDS_COMMUTATIVE),

    ROW("binomial", GATHER, STEPS(step_copy_root_block, step_binomial_gather)),
    ROW("linear", GATHER | GATHERV, STEPS(step_copy_root_block, step_linear_gather),
        .takes = TAKES_BATCH | TAKES_SYNCHRONOUS),
    ROW("on_request", GATHER, STEPS(step_gather_on_request, step_copy_root_block)),

    ROW("binomial", SCATTER, STEPS(step_copy_root_block, step_binomial_scatter)),
    ROW("linear", SCATTER | SCATTERV, STEPS(step_copy_root_block, step_linear_spread),
        .takes = TAKES_BATCH | TAKES_SYNCHRONOUS),

    ROW("recursive_doubling", ALLGATHERS, STEPS(step_copy_own_block, step_doubling_allgather)),
    ROW("bruck", ALLGATHERS, STEPS(step_copy_own_block, step_bruck_allgather, step_copy_all_blocks)),
    ROW("ring", ALLGATHERS, STEPS(step_copy_own_block, step_ring_allgather), .takes = TAKES_SEGMENT),
    ROW("neighbor_exchange", ALLGATHERS, STEPS(step_copy_own_block, step_neighbor_exchange),
        .needs = NEEDS_EVEN_RANKS),
    ROW("linear", ALLGATHERS, STEPS(step_copy_own_block, step_linear_allgather)),
    ROW("scattered", ALLGATHERS, STEPS(step_copy_own_block, step_scattered_allgather),
        .takes = TAKES_BATCH),
    ROW("gather_then_bcast", ALLGATHERV, COMPOSED(compose_gather_then_bcast, GATHERV, 0, BCAST)),
    ROW("two_level", ALLGATHER, COMPOSED(compose_two_level_allgather, GATHER, ALLGATHER, BCAST),
        .needs = NEEDS_LEVELS),
    ROW("two_level", ALLGATHERV, COMPOSED(compose_two_level_allgather, GATHERV, ALLGATHERV, BCAST),
        .needs = NEEDS_LEVELS),

    ROW("bruck", ALLTOALL,
        STEPS(step_copy_all_blocks, step_bruck_alltoall, step_copy_all_blocks, step_copy_all_blocks),
        .needs = NEEDS_TWO_BUFFERS),
    ROW("scattered", ALLTOALLS, STEPS(step_copy_own_block, step_scattered_alltoall),
        .needs = NEEDS_TWO_BUFFERS, .takes = TAKES_BATCH | TAKES_SKIP_EMPTY),
    ROW("linear", ALLTOALLS, STEPS(step_copy_own_block, step_linear_alltoall),
        .needs = NEEDS_TWO_BUFFERS, .takes = TAKES_SKIP_EMPTY),
    ROW("pairwise", ALLTOALLS, STEPS(step_copy_own_block, step_pairwise_alltoall),
        .needs = NEEDS_TWO_BUFFERS, .takes = TAKES_SKIP_EMPTY),
    ROW("shift", ALLTOALLS, STEPS(step_copy_own_block, step_shifted_alltoall),
        .needs = NEEDS_TWO_BUFFERS, .takes = TAKES_SKIP_EMPTY),
    ROW("replace_in_order", ALLTOALLS, STEPS(step_replace_in_order), .takes = TAKES_SKIP_EMPTY),
    ROW("replace_by_distance", ALLTOALLS, STEPS(step_copy_own_block, step_replace_by_distance),
        .takes = TAKES_SKIP_EMPTY),
    ROW("two_level", ALLTOALL, COMPOSED(compose_two_level_alltoall, GATHER, ALLTOALL, SCATTER),
        .needs = NEEDS_LEVELS | NEEDS_EQUAL_NODES),

    ROW("recursive_halving", REDUCE_SCATTERS,
        STEPS(step_copy_buffer, step_fold, step_halving_to_owners, step_unfold_share,
              step_copy_own_share),
        .needs = NEEDS_COMMUTATIVE),
    ROW("near_first_halving", REDUCE_SCATTERS,
        STEPS(step_copy_buffer, step_halving_to_mirrors, step_copy_own_share),
        .needs = NEEDS_POWER_OF_TWO | NEEDS_EQUAL_BLOCKS),
    ROW("butterfly", REDUCE_SCATTERS,
        STEPS(step_copy_buffer, step_fold, step_halving_to_mirrors, step_mirrors_to_owners)),
    ROW("recursive_doubling", REDUCE_SCATTERS,
        STEPS(step_copy_buffer, step_doubling_reduce_scatter, step_copy_own_share)),
    ROW("pairwise", REDUCE_SCATTERS, STEPS(step_copy_own_share, step_pairwise_reduce),
        .needs = NEEDS_COMMUTATIVE),
    ROW("ring", REDUCE_SCATTERS, STEPS(step_copy_buffer, step_ring_reduce_shares, step_copy_own_share),
        .needs = NEEDS_COMMUTATIVE),
    ROW("reduce_then_scatter", REDUCE_SCATTER,
        COMPOSED(compose_reduce_then_scatter, REDUCE, 0, SCATTERV)),
    ROW("reduce_then_scatter", REDUCE_SCATTER_BLOCK,
        COMPOSED(compose_reduce_then_scatter, REDUCE, 0, SCATTER)),

    ROW("recursive_doubling", SCAN | EXSCAN,
        STEPS(step_copy_input, step_copy_buffer, step_doubling_scan)),
    ROW("chain", SCAN | EXSCAN, STEPS(step_copy_input, step_chain_scan)),
    ROW("two_level", SCAN, COMPOSED(compose_two_level_scan, SCAN, SCAN, BCAST),
        .needs = NEEDS_LEVELS | NEEDS_CONSECUTIVE_NODES),
    {0},
};
/* clang-format on */

const char *coll_describe_need(unsigned needs)
{
    static const char *const words[] = {"an operation that commutes",
                                        "a power of two of ranks",
                                        "an even number of ranks",
                                        "equal blocks",
                                        "a send buffer apart from the receive buffer",
                                        "ranks that are not yet split by node",
                                        "consecutive ranks on each node",
                                        "as many ranks on each node",
                                        "all ranks on one node"};
    return words[g_bit_nth_lsf(needs, -1)];
}
