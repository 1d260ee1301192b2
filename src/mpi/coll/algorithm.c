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

static bool exchange(struct coll_round *round, int to, int64_t bytes, bool combined)
{
    round->send(round, to, bytes, combined);
    round->receives++;
    return true;
}

/* Either may be empty, and is then left out. */
static bool exchange_unless_empty(struct coll_round *round, int to, int64_t out, int64_t in,
                                  bool combined)
{
    if (out > 0)
        round->send(round, to, out, combined);
    round->receives += in > 0;
    return true;
}

/* The bytes of `count` ranks' blocks from `first` on: `each` for one, unless they differ. */
static int64_t blocks_from(const struct team_view *team, int first, int count, int64_t each)
{
    return team->blocks ? uneven_bytes(team->blocks, first, count) : each * count;
}

static int64_t shares_from(const struct team_view *team, int first, int count)
{
    return blocks_from(team, first, count, share(team, team->size));
}

static bool pass_on(const struct team_view *team, struct coll_round *round, int from, int to)
{
    if (round->number > 0)
        return false;
    if (team->me == from)
        round->send(round, to, team->bytes, false);
    round->receives += team->me == to;
    return true;
}

static bool root_to_first(const struct team_view *team, struct coll_round *round)
{
    return pass_on(team, round, team->root, 0);
}

static bool first_to_root(const struct team_view *team, struct coll_round *round)
{
    return pass_on(team, round, 0, team->root);
}

/* Binomial trees. A message holds `whole` bytes, plus `each` for every rank below the child. */

static bool tree_down(const struct team_view *team, struct coll_round *round, int64_t whole,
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

static bool tree_up(const struct team_view *team, struct coll_round *round, int64_t whole,
                    int64_t each)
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

static bool tree_bcast(const struct team_view *team, struct coll_round *round)
{
    return tree_down(team, round, team->bytes, 0);
}

static bool tree_scatter_blocks(const struct team_view *team, struct coll_round *round)
{
    return tree_down(team, round, 0, team->bytes);
}

static bool tree_scatter_shares(const struct team_view *team, struct coll_round *round)
{
    return tree_down(team, round, 0, share(team, team->size));
}

static bool tree_reduce(const struct team_view *team, struct coll_round *round)
{
    return tree_up(team, round, team->bytes, 0);
}

static bool tree_gather_blocks(const struct team_view *team, struct coll_round *round)
{
    return tree_up(team, round, 0, team->bytes);
}

static bool tree_gather_shares(const struct team_view *team, struct coll_round *round)
{
    return tree_up(team, round, 0, share(team, team->size));
}

/* Butterflies run on a power of two. Of the first ranks, each even one folds its data into its odd
 * neighbour beforehand, and gets the result back afterwards. */

static int spare_ranks(const struct team_view *team)
{
    return team->size - power_of_two_within(team->size);
}

static bool pair_up(const struct team_view *team, struct coll_round *round, int64_t bytes,
                    bool inward)
{
    if (round->number > 0 || team->me >= 2 * spare_ranks(team))
        return false;
    if (team->me % 2 == !inward)
        round->send(round, team->me ^ 1, bytes, inward);
    else
        round->receives++;
    return true;
}

static bool fold(const struct team_view *team, struct coll_round *round)
{
    return pair_up(team, round, team->bytes, true);
}

static bool unfold(const struct team_view *team, struct coll_round *round)
{
    return pair_up(team, round, team->bytes, false);
}

static bool unfold_share(const struct team_view *team, struct coll_round *round)
{
    return pair_up(team, round, shares_from(team, team->me & ~1, 1), false);
}

/* The rank's number among those that run a butterfly, or -1 if it has no part in this round. */
static int number_in_butterfly(const struct team_view *team, const struct coll_round *round)
{
    int spare = spare_ranks(team);
    bool folded_out = team->me < 2 * spare && team->me % 2 == 0;
    if (folded_out || 1 << round->number >= team->size - spare)
        return -1;
    return team->me < 2 * spare ? team->me / 2 : team->me - spare;
}

/* The first of the one or two ranks that a number stands for. The last is the one that runs. */
static int first_rank_of(const struct team_view *team, int number)
{
    return number + MIN(number, spare_ranks(team));
}

/* `bytes` is for this round, and the partner's distance doubles from round to round. */
static bool butterfly(const struct team_view *team, struct coll_round *round, int64_t bytes,
                      bool combined)
{
    int me = number_in_butterfly(team, round);
    return me >= 0 &&
           exchange(round, first_rank_of(team, (me ^ 1 << round->number) + 1) - 1, bytes, combined);
}

/* The shares of the `span` numbers, a power of two, among which this one lies. */
static int64_t shares_around(const struct team_view *team, int number, int span)
{
    int first = first_rank_of(team, number & -span);
    return shares_from(team, first, first_rank_of(team, (number & -span) + span) - first);
}

/* Each rank keeps the half that holds its own share, so the farthest partner comes first. */
static bool halving_to_owners(const struct team_view *team, struct coll_round *round)
{
    int me = number_in_butterfly(team, round);
    if (me < 0)
        return false;
    int span = power_of_two_within(team->size) >> (round->number + 1), partner = me ^ span;
    return exchange_unless_empty(round, first_rank_of(team, partner + 1) - 1,
                                 shares_around(team, partner, span), shares_around(team, me, span),
                                 true);
}

static bool doubling_reduce(const struct team_view *team, struct coll_round *round)
{
    return butterfly(team, round, team->bytes, true);
}

static bool halving_reduce(const struct team_view *team, struct coll_round *round)
{
    return butterfly(team, round, share(team, 2 << round->number), true);
}

static bool doubling_gather_blocks(const struct team_view *team, struct coll_round *round)
{
    int span = 1 << round->number;
    return span < team->size &&
           butterfly(team, round, blocks_from(team, team->me & -span, span, team->bytes), false);
}

static bool doubling_gather_shares(const struct team_view *team, struct coll_round *round)
{
    int64_t first = share(team, power_of_two_within(team->size));
    return butterfly(team, round, first << round->number, false);
}

static bool doubling_scan(const struct team_view *team, struct coll_round *round)
{
    if (round->number >= rounds_to_cover(team->size))
        return false;
    int partner = team->me ^ 1 << round->number;
    return partner >= team->size || exchange(round, partner, team->bytes, true);
}

/* Shifts: in each round every rank sends the same distance around the team. */

static bool dissemination(const struct team_view *team, struct coll_round *round)
{
    int span = 1 << round->number;
    return span < team->size && exchange(round, wrap(team, team->me + span), 0, false);
}

static bool bruck_gather(const struct team_view *team, struct coll_round *round)
{
    int span = 1 << round->number;
    return span < team->size &&
           exchange(round, wrap(team, team->me - span),
                    blocks_from(team, team->me, MIN(span, team->size - span), team->bytes), false);
}

/* It forwards every block whose distance has this round's bit set. */
static bool bruck_alltoall(const struct team_view *team, struct coll_round *round)
{
    int span = 1 << round->number;
    int blocks = team->size / (2 * span) * span + MAX(team->size % (2 * span) - span, 0);
    return span < team->size &&
           exchange(round, wrap(team, team->me + span), team->bytes * blocks, false);
}

static bool ring_pieces(const struct team_view *team, struct coll_round *round)
{
    int next = wrap(team, team->me + 1), previous = wrap(team, team->me - 1);
    int64_t out = uneven_ring_piece(team->blocks, team->me, round->number);
    int64_t in = uneven_ring_piece(team->blocks, previous, round->number);
    return MAX(out, in) >= 0 && exchange_unless_empty(round, next, out, in, false);
}

static bool ring_blocks(const struct team_view *team, struct coll_round *round)
{
    return round->number < team->size - 1 &&
           exchange(round, wrap(team, team->me + 1), team->bytes, false);
}

static bool ring_shares(const struct team_view *team, struct coll_round *round)
{
    return round->number < team->size - 1 &&
           exchange(round, wrap(team, team->me + 1), share(team, team->size), false);
}

/* Each round covers half of the hops that are left. Some of them add up to any distance, so every
 * rank still waits for every other. */
static bool ring_by_relays(const struct team_view *team, struct coll_round *round)
{
    int left = (team->size - 1) >> round->number, hops = left - left / 2;
    if (hops == 0)
        return false;
    round->relay(round, wrap(team, team->me + hops), hops);
    round->receives++;
    return true;
}

struct ring_load coll_ring_load(const struct team_view *team, enum coll_pattern pattern)
{
    if (team->blocks)
        return uneven_ring_load(team->blocks);
    int64_t bytes = pattern == COLL_BCAST ? share(team, team->size) : team->bytes;
    return (struct ring_load){.largest = bytes, .bytes = (double)bytes, .messages = 1, .rounds = 1};
}

static bool scattered(const struct team_view *team, struct coll_round *round)
{
    int first = round->number * SCATTERED_BATCH;
    for (int span = MAX(first, 1); span < MIN(first + SCATTERED_BATCH, team->size); span++)
        exchange(round, wrap(team, team->me - span), team->bytes, false);
    return first < team->size;
}

static bool pairwise(const struct team_view *team, struct coll_round *round)
{
    int span = round->number + 1;
    int partner = spare_ranks(team) == 0 ? team->me ^ span : wrap(team, team->me + span);
    return span < team->size && exchange(round, partner, team->bytes, false);
}

static bool pairwise_reduce(const struct team_view *team, struct coll_round *round)
{
    int span = round->number + 1;
    int to = wrap(team, team->me + span);
    return span < team->size && exchange(round, to, shares_from(team, to, 1), true);
}

/* The thresholds are MPICH 4.0's. */

#define RETURN_RECIPE(...) \
    do { \
        static coll_algorithm *const recipe[] = {__VA_ARGS__, NULL}; \
        return recipe; \
    } while (0)

enum { SHORT_BCAST = 12288, LONG_MESSAGE = 524288, LONG_UNEVEN_GATHER = 81920, FEW_RANKS = 8 };
enum { SHORT_REDUCE = 2048, SHORT_ALLREDUCE = 8, SHORT_ALLTOALL = 256, MEDIUM_ALLTOALL = 32768 };

enum { LONG_RING_MESSAGE = 16384 };

static bool is_power_of_two(int size)
{
    return (size & (size - 1)) == 0;
}

/* The network's work on long messages goes by their bytes, so relays would save little. Nor can
 * they show how handshakes get in the way of data. */
static bool is_relayed(const struct coll_traits *traits, int size, int64_t mean_message)
{
    int64_t largest = traits->uneven ? UNEVEN_SHORTEST_PIECE : mean_message;
    return size > traits->ring_limit && mean_message < LONG_RING_MESSAGE &&
           largest < traits->eager_limit;
}

static coll_algorithm *const *choose_bcast(int64_t bytes, const struct coll_traits *traits,
                                           int size)
{
    if (size < FEW_RANKS || bytes <= SHORT_BCAST)
        RETURN_RECIPE(tree_bcast);
    if (is_power_of_two(size) && bytes <= LONG_MESSAGE)
        RETURN_RECIPE(tree_scatter_shares, doubling_gather_shares);
    if (is_relayed(traits, size, (bytes + size - 1) / size))
        RETURN_RECIPE(tree_scatter_shares, ring_by_relays);
    RETURN_RECIPE(tree_scatter_shares, ring_shares);
}

static coll_algorithm *const *choose_allgather(int64_t bytes, const struct coll_traits *traits,
                                               int size)
{
    int64_t total = bytes * size;
    if (is_power_of_two(size) && total < LONG_MESSAGE)
        RETURN_RECIPE(doubling_gather_blocks);
    if (total < LONG_UNEVEN_GATHER)
        RETURN_RECIPE(bruck_gather);
    if (is_relayed(traits, size, bytes))
        RETURN_RECIPE(ring_by_relays);
    if (traits->uneven)
        RETURN_RECIPE(ring_pieces);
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
    if (traits->ordered && (!is_power_of_two(size) || traits->uneven))
        RETURN_RECIPE(fold, doubling_reduce, unfold_share);
    if (traits->ordered)
        RETURN_RECIPE(halving_reduce);
    if (cost->bytes < LONG_MESSAGE)
        RETURN_RECIPE(fold, halving_to_owners, unfold_share);
    RETURN_RECIPE(pairwise_reduce);
}

coll_algorithm *const *coll_choose(const struct coll_cost *cost, const struct coll_traits *traits,
                                   int size)
{
    switch (cost->pattern) {
    case COLL_BARRIER:
        RETURN_RECIPE(dissemination);
    case COLL_BCAST:
        return choose_bcast(cost->bytes, traits, size);
    case COLL_GATHER:
        RETURN_RECIPE(tree_gather_blocks);
    case COLL_SCATTER:
        RETURN_RECIPE(tree_scatter_blocks);
    case COLL_ALLGATHER:
        return choose_allgather(cost->bytes, traits, size);
    case COLL_ALLTOALL:
        return choose_alltoall(cost->bytes, size, traits->in_place);
    case COLL_SCAN:
        RETURN_RECIPE(doubling_scan);
    default:
        return choose_reduction(cost, traits, size);
    }
}

coll_algorithm *const *coll_hand_over(bool from_root)
{
    if (from_root)
        RETURN_RECIPE(root_to_first);
    RETURN_RECIPE(first_to_root);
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
