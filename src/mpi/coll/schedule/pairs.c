/* Steps in which every rank has a message of its own for every other. */
#include "mpi/coll/schedule/steps.h"

typedef int64_t block_size(const struct team_view *team, int peer, bool sent);

static int64_t block_of_allgather(const struct team_view *team, int peer, bool sent)
{
    return team_blocks(team, sent ? team->me : peer, 1);
}

static int64_t block_of_alltoall(const struct team_view *team, int peer, bool sent)
{
    return team->terms->own_block ? team->terms->own_block(team, peer, sent) : team->bytes;
}

static inline bool trade(const struct team_view *team, struct coll_round *round, block_size *block,
                         int to, int from)
{
    if (to == team->me)
        return true;
    /* Where all blocks are equal, the messages are what holds the ranks together. */
    if (team->terms->options.skip_empty && (team->terms->own_block || team->terms->blocks))
        return round_exchange_unless_empty(round, to, block(team, to, true),
                                           block(team, from, false), 0);
    return round_exchange(round, to, block(team, to, true), 0);
}

/* How many turns have nothing to trade, if each moves `to` and `from` on by their directions. */
static int empty_turns(const struct team_view *team, int to, int to_direction, int from,
                       int from_direction)
{
    const struct coll_terms *terms = team->terms;
    if (!terms->options.skip_empty || !terms->own_block || !terms->distance_to_own_block)
        return 0;
    int sends = terms->distance_to_own_block(team, to, to_direction, true);
    int receives = sends ? terms->distance_to_own_block(team, from, from_direction, false) : 0;
    return MIN(sends, receives);
}

static bool linear(const struct team_view *team, struct coll_round *round, block_size *block)
{
    for (int peer = 0; round->number == 0 && peer < team->size; peer++) {
        peer += empty_turns(team, peer, 1, peer, 1);
        if (peer < team->size)
            trade(team, round, block, peer, peer);
    }
    return round->number == 0;
}

/* The first span from `span` on that may have something to trade, or else the last of all. */
static int next_span(const struct team_view *team, int span, int direction)
{
    int empty = empty_turns(team, team_wrap(team, team->me + direction * span), direction,
                            team_wrap(team, team->me - direction * span), -direction);
    return MIN(span + empty, team->size - 1);
}

static inline bool scattered(const struct team_view *team, struct coll_round *round,
                             block_size *block, int direction)
{
    int64_t batch = team->terms->options.batch ? team->terms->options.batch : team->size;
    int64_t first = round->number * batch, end = MIN(first + batch, team->size);
    for (int64_t turn = first; turn < end; turn++) {
        int span = next_span(team, (int)turn, direction);
        if (span >= end)
            return round_idle_until(round, (int)(span / batch));
        trade(team, round, block, team_wrap(team, team->me + direction * span),
              team_wrap(team, team->me - direction * span));
        turn = span;
    }
    return first < team->size;
}

bool step_linear_allgather(const struct team_view *team, struct coll_round *round)
{
    return linear(team, round, block_of_allgather);
}

bool step_scattered_allgather(const struct team_view *team, struct coll_round *round)
{
    return scattered(team, round, block_of_allgather, 1);
}

bool step_linear_alltoall(const struct team_view *team, struct coll_round *round)
{
    return linear(team, round, block_of_alltoall);
}

bool step_scattered_alltoall(const struct team_view *team, struct coll_round *round)
{
    return scattered(team, round, block_of_alltoall, -1);
}

bool step_shifted_alltoall(const struct team_view *team, struct coll_round *round)
{
    int span = round->number + 1;
    return span < team->size &&
           trade(team, round, block_of_alltoall, team_wrap(team, team->me + span),
                 team_wrap(team, team->me - span));
}

bool step_pairwise_alltoall(const struct team_view *team, struct coll_round *round)
{
    if (team->size != power_of_two_within(team->size))
        return step_shifted_alltoall(team, round);
    int partner = team->me ^ (round->number + 1);
    return round->number + 1 < team->size &&
           trade(team, round, block_of_alltoall, partner, partner);
}

/* Each rank takes its peers in the order of their ranks, so two meet in the round of their sum. */
bool step_replace_in_order(const struct team_view *team, struct coll_round *round)
{
    int peer = round->number - team->me;
    if (peer < 0)
        return round_idle_until(round, team->me);
    if (peer >= team->size)
        return false;
    round->copy(round, block_of_alltoall(team, peer, true), 1);
    return trade(team, round, block_of_alltoall, peer, peer);
}

/* Two rounds for each distance: to the left, and then to the right what was put aside. */
bool step_replace_by_distance(const struct team_view *team, struct coll_round *round)
{
    if (round->number + 1 >= team->size)
        return false;
    int span = round->number / 2 + 1;
    int left = team_wrap(team, team->me - span), right = team_wrap(team, team->me + span);
    if (round->number % 2)
        return trade(team, round, block_of_alltoall, right, left);
    round->copy(round, block_of_alltoall(team, right, true), 1);
    return trade(team, round, block_of_alltoall, left, right);
}

/* Shifts around the larger side of an intercommunicator, whose second side starts at the root. */
bool step_alltoall_between_sides(const struct team_view *team, struct coll_round *round)
{
    int split = team->root, around = MAX(split, team->size - split);
    bool is_first = team->me < split;
    int me = is_first ? team->me : team->me - split;
    int peers = is_first ? team->size - split : split, first_peer = is_first ? split : 0;
    if (round->number >= around)
        return false;
    int to = (me + round->number) % around, from = (me - round->number + around) % around;
    if (to < peers)
        round->send(round, first_peer + to, block_of_alltoall(team, first_peer + to, true), 0);
    round->receives += from < peers;
    return true;
}

bool step_pairwise_reduce(const struct team_view *team, struct coll_round *round)
{
    int span = round->number + 1, to = team_wrap(team, team->me + span);
    return span < team->size && round_exchange(round, to, team_shares(team, to, 1), SEND_COMBINED);
}
