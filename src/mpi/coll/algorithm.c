#include "mpi/coll/algorithm.h"

static int rounds_to_cover(int size)
{
    return size > 1 ? (int)g_bit_storage((gulong)size - 1) : 0;
}

static int power_of_two_within(int size)
{
    return 1 << (g_bit_storage((gulong)size) - 1);
}

static int wrap(const struct team_view *team, int rank)
{
    return rank < 0 ? rank + team->size : rank >= team->size ? rank - team->size : rank;
}

static int64_t share(const struct team_view *team, int parts)
{
    return (team->bytes + parts - 1) / parts;
}

static bool exchange(struct round *round, int to, int64_t bytes, bool combined)
{
    round->send(round, to, bytes, combined);
    round->receives++;
    return true;
}

/* Binomial trees. A message holds `whole` bytes, plus `each` for every rank below the child. */

static bool tree_down(const struct team_view *team, struct round *round, int64_t whole,
                      int64_t each)
{
    int level = rounds_to_cover(team->size) - 1 - round->number;
    if (level < 0)
        return false;
    int span = 1 << level, me = wrap(team, team->me - team->root), child = me + span;
    if ((me & (2 * span - 1)) == 0 && child < team->size)
        round->send(round, wrap(team, team->me + span),
                    whole + each * MIN(span, team->size - child), false);
    round->receives += (me & (2 * span - 1)) == span;
    return true;
}

static bool tree_up(const struct team_view *team, struct round *round, int64_t whole, int64_t each)
{
    if (round->number >= rounds_to_cover(team->size))
        return false;
    int span = 1 << round->number, me = wrap(team, team->me - team->root);
    if ((me & (2 * span - 1)) == span)
        round->send(round, wrap(team, team->me - span), whole + each * MIN(span, team->size - me),
                    whole > 0);
    round->receives += (me & (2 * span - 1)) == 0 && me + span < team->size;
    return true;
}

static bool tree_bcast(const struct team_view *team, struct round *round)
{
    return tree_down(team, round, team->bytes, 0);
}

static bool tree_scatter_blocks(const struct team_view *team, struct round *round)
{
    return tree_down(team, round, 0, team->bytes);
}

static bool tree_scatter_shares(const struct team_view *team, struct round *round)
{
    return tree_down(team, round, 0, share(team, team->size));
}

static bool tree_reduce(const struct team_view *team, struct round *round)
{
    return tree_up(team, round, team->bytes, 0);
}

static bool tree_gather_blocks(const struct team_view *team, struct round *round)
{
    return tree_up(team, round, 0, team->bytes);
}

static bool tree_gather_shares(const struct team_view *team, struct round *round)
{
    return tree_up(team, round, 0, share(team, team->size));
}

/* Butterflies run on a power of two. Of the first ranks, each even one folds its data into its odd
 * neighbour beforehand, and gets the result back afterwards. */

static int spare_ranks(const struct team_view *team)
{
    return team->size - power_of_two_within(team->size);
}

static bool pair_up(const struct team_view *team, struct round *round, int64_t bytes, bool inward)
{
    if (round->number > 0 || team->me >= 2 * spare_ranks(team))
        return false;
    if (team->me % 2 == !inward)
        round->send(round, team->me ^ 1, bytes, inward);
    else
        round->receives++;
    return true;
}

static bool fold(const struct team_view *team, struct round *round)
{
    return pair_up(team, round, team->bytes, true);
}

static bool unfold(const struct team_view *team, struct round *round)
{
    return pair_up(team, round, team->bytes, false);
}

static bool unfold_share(const struct team_view *team, struct round *round)
{
    return pair_up(team, round, share(team, team->size), false);
}

/* `bytes` is for this round, and the partner's distance doubles from round to round. */
static bool butterfly(const struct team_view *team, struct round *round, int64_t bytes,
                      bool combined)
{
    int spare = spare_ranks(team);
    bool folded_out = team->me < 2 * spare && team->me % 2 == 0;
    if (folded_out || 1 << round->number >= team->size - spare)
        return false;
    int me = team->me < 2 * spare ? team->me / 2 : team->me - spare;
    int partner = me ^ 1 << round->number;
    return exchange(round, partner < spare ? 2 * partner + 1 : partner + spare, bytes, combined);
}

static bool doubling_reduce(const struct team_view *team, struct round *round)
{
    return butterfly(team, round, team->bytes, true);
}

static bool halving_reduce(const struct team_view *team, struct round *round)
{
    return butterfly(team, round, share(team, 2 << round->number), true);
}

static bool doubling_gather_blocks(const struct team_view *team, struct round *round)
{
    return butterfly(team, round, team->bytes << round->number, false);
}

static bool doubling_gather_shares(const struct team_view *team, struct round *round)
{
    int64_t first = share(team, power_of_two_within(team->size));
    return butterfly(team, round, first << round->number, false);
}

static bool doubling_scan(const struct team_view *team, struct round *round)
{
    if (round->number >= rounds_to_cover(team->size))
        return false;
    int partner = team->me ^ 1 << round->number;
    return partner >= team->size || exchange(round, partner, team->bytes, true);
}

/* Shifts: in each round every rank sends the same distance around the team. */

static bool dissemination(const struct team_view *team, struct round *round)
{
    int span = 1 << round->number;
    return span < team->size && exchange(round, wrap(team, team->me + span), 0, false);
}

static bool bruck_gather(const struct team_view *team, struct round *round, int64_t each)
{
    int span = 1 << round->number;
    return span < team->size &&
           exchange(round, wrap(team, team->me - span), each * MIN(span, team->size - span), false);
}

static bool bruck_gather_blocks(const struct team_view *team, struct round *round)
{
    return bruck_gather(team, round, team->bytes);
}

static bool bruck_gather_shares(const struct team_view *team, struct round *round)
{
    return bruck_gather(team, round, share(team, team->size));
}

/* It forwards every block whose distance has this round's bit set. */
static bool bruck_alltoall(const struct team_view *team, struct round *round)
{
    int span = 1 << round->number;
    int blocks = team->size / (2 * span) * span + MAX(team->size % (2 * span) - span, 0);
    return span < team->size &&
           exchange(round, wrap(team, team->me + span), team->bytes * blocks, false);
}

static bool ring_blocks(const struct team_view *team, struct round *round)
{
    return round->number < team->size - 1 &&
           exchange(round, wrap(team, team->me + 1), team->bytes, false);
}

static bool ring_shares(const struct team_view *team, struct round *round)
{
    return round->number < team->size - 1 &&
           exchange(round, wrap(team, team->me + 1), share(team, team->size), false);
}

static bool scattered(const struct team_view *team, struct round *round)
{
    int first = round->number * SCATTERED_BATCH;
    for (int span = MAX(first, 1); span < MIN(first + SCATTERED_BATCH, team->size); span++)
        exchange(round, wrap(team, team->me - span), team->bytes, false);
    return first < team->size;
}

static bool pairwise(const struct team_view *team, struct round *round)
{
    int span = round->number + 1;
    int partner = spare_ranks(team) == 0 ? team->me ^ span : wrap(team, team->me + span);
    return span < team->size && exchange(round, partner, team->bytes, false);
}

static bool pairwise_reduce(const struct team_view *team, struct round *round)
{
    int span = round->number + 1;
    return span < team->size &&
           exchange(round, wrap(team, team->me + span), share(team, team->size), true);
}

/* The thresholds are MPICH 4.0's. */

#define RETURN_RECIPE(...) \
    do { \
        static coll_algorithm *const recipe[] = {__VA_ARGS__, NULL}; \
        return recipe; \
    } while (0)

enum { SHORT_BCAST = 12288, LONG_MESSAGE = 524288, LONG_UNEVEN_GATHER = 81920, FEW_RANKS = 8 };
enum { SHORT_REDUCE = 2048, SHORT_ALLREDUCE = 8, SHORT_ALLTOALL = 256, MEDIUM_ALLTOALL = 32768 };

static bool is_power_of_two(int size)
{
    return (size & (size - 1)) == 0;
}

static coll_algorithm *const *choose_bcast(int64_t bytes, int size, bool ring_allowed)
{
    if (size < FEW_RANKS || bytes <= SHORT_BCAST)
        RETURN_RECIPE(tree_bcast);
    if (is_power_of_two(size) && bytes <= LONG_MESSAGE)
        RETURN_RECIPE(tree_scatter_shares, doubling_gather_shares);
    if (ring_allowed)
        RETURN_RECIPE(tree_scatter_shares, ring_shares);
    RETURN_RECIPE(tree_scatter_shares, bruck_gather_shares);
}

static coll_algorithm *const *choose_allgather(int64_t bytes, int size, bool ring_allowed)
{
    int64_t total = bytes * size;
    if (is_power_of_two(size) && total < LONG_MESSAGE)
        RETURN_RECIPE(doubling_gather_blocks);
    if (total < LONG_UNEVEN_GATHER || !ring_allowed)
        RETURN_RECIPE(bruck_gather_blocks);
    RETURN_RECIPE(ring_blocks);
}

static coll_algorithm *const *choose_alltoall(int64_t bytes, int size, bool in_place)
{
    if (in_place || bytes > MEDIUM_ALLTOALL)
        RETURN_RECIPE(pairwise);
    if (size >= FEW_RANKS && bytes <= SHORT_ALLTOALL)
        RETURN_RECIPE(bruck_alltoall);
    RETURN_RECIPE(scattered);
}

static coll_algorithm *const *choose_reduction(const struct coll_cost *cost,
                                               const struct coll_traits *traits, int size)
{
    bool whole = traits->user_op || cost->count < power_of_two_within(size);
    if (cost->pattern == COLL_REDUCE) {
        if (whole || cost->bytes <= SHORT_REDUCE)
            RETURN_RECIPE(tree_reduce);
        RETURN_RECIPE(fold, halving_reduce, tree_gather_shares);
    }
    if (cost->pattern == COLL_ALLREDUCE) {
        if (whole || cost->bytes <= SHORT_ALLREDUCE)
            RETURN_RECIPE(fold, doubling_reduce, unfold);
        RETURN_RECIPE(fold, halving_reduce, doubling_gather_shares, unfold);
    }
    if (traits->ordered && !is_power_of_two(size))
        RETURN_RECIPE(fold, doubling_reduce, unfold_share);
    if (traits->ordered || cost->bytes < LONG_MESSAGE)
        RETURN_RECIPE(fold, halving_reduce, unfold_share);
    RETURN_RECIPE(pairwise_reduce);
}

coll_algorithm *const *coll_choose(const struct coll_cost *cost, const struct coll_traits *traits,
                                   int size)
{
    switch (cost->pattern) {
    case COLL_BARRIER:
        RETURN_RECIPE(dissemination);
    case COLL_BCAST:
        return choose_bcast(cost->bytes, size, size <= traits->ring_limit);
    case COLL_GATHER:
        RETURN_RECIPE(tree_gather_blocks);
    case COLL_SCATTER:
        RETURN_RECIPE(tree_scatter_blocks);
    case COLL_ALLGATHER:
        return choose_allgather(cost->bytes, size, size <= traits->ring_limit);
    case COLL_ALLTOALL:
        return choose_alltoall(cost->bytes, size, traits->in_place);
    case COLL_SCAN:
        RETURN_RECIPE(doubling_scan);
    default:
        return choose_reduction(cost, traits, size);
    }
}

bool coll_prefers_two_levels(const struct coll_cost *cost, const struct coll_traits *traits,
                             int size)
{
    if (cost->pattern == COLL_BCAST)
        return size < FEW_RANKS || cost->bytes < SHORT_BCAST ||
               (is_power_of_two(size) && cost->bytes < LONG_MESSAGE);
    if (cost->pattern == COLL_REDUCE || cost->pattern == COLL_ALLREDUCE)
        return !traits->ordered;
    return cost->pattern == COLL_BARRIER;
}
