/* Steps whose messages go straight between a root and the others, or between two ranks. */
#include "mpi/coll/schedule/steps.h"

static bool pass_all(const struct team_view *team, struct coll_round *round, int from, int to)
{
    return round->number == 0 && round_pass(team, round, from, to, team->bytes, 0);
}

bool step_root_to_first(const struct team_view *team, struct coll_round *round)
{
    return pass_all(team, round, team->root, 0);
}

bool step_first_to_root(const struct team_view *team, struct coll_round *round)
{
    return pass_all(team, round, 0, team->root);
}

bool step_last_to_first(const struct team_view *team, struct coll_round *round)
{
    return pass_all(team, round, team->size - 1, 0);
}

bool step_last_to_root(const struct team_view *team, struct coll_round *round)
{
    return pass_all(team, round, team->size - 1, team->root);
}

bool step_to_next(const struct team_view *team, struct coll_round *round)
{
    if (round->number > 0)
        return false;
    if (team->me + 1 < team->size)
        round->send(round, team->me + 1, team->bytes, SEND_COMBINED);
    round->receives += team->me > 0;
    return true;
}

bool step_chain_scan(const struct team_view *team, struct coll_round *round)
{
    int from = round->number;
    if (from < team->me - 1)
        return round_idle_until(round, team->me - 1);
    return from <= team->me && from + 1 < team->size &&
           round_pass(team, round, from, from + 1, team->bytes, SEND_COMBINED);
}

struct fan {
    bool inward, backward; /* to the root; from the last rank to the first */
    unsigned flags;
};

/* Blocks that differ in size are left out if they are empty. */
static void fan_message(const struct team_view *team, struct coll_round *round, struct fan fan,
                        int leaf)
{
    if (leaf == team->root)
        return;
    const struct coll_terms *terms = team->terms;
    bool is_root = team->me == team->root, sends = is_root != fan.inward;
    int peer = is_root ? leaf : team->root;
    int64_t bytes =
        terms->own_block ? terms->own_block(team, peer, sends) : team_blocks(team, leaf, 1);
    if (bytes == 0 && (terms->own_block || terms->blocks))
        return;
    if (sends)
        round->send(round, peer, bytes,
                    fan.flags | (terms->options.synchronous ? SEND_SYNCHRONOUS : 0));
    else
        round->receives++;
}

/* The root deals with the others in the order of their ranks, a batch in each round. */
static bool play_fan(const struct team_view *team, struct coll_round *round, struct fan fan)
{
    int64_t batch = team->terms->options.batch ? team->terms->options.batch : team->size;
    int last = team->size - 1;
    if (team->me != team->root) {
        int mine = (int)((fan.backward ? last - team->me : team->me) / batch);
        if (round->number < mine)
            return round_idle_until(round, mine);
        if (round->number == mine)
            fan_message(team, round, fan, team->me);
        return round->number == mine;
    }
    int64_t first = round->number * batch;
    for (int64_t turn = first; turn < MIN(first + batch, team->size); turn++)
        fan_message(team, round, fan, (int)(fan.backward ? last - turn : turn));
    return first < team->size;
}

/* Of a broadcast or a scatter. */
bool step_linear_spread(const struct team_view *team, struct coll_round *round)
{
    return play_fan(team, round, (struct fan){0});
}

bool step_linear_gather(const struct team_view *team, struct coll_round *round)
{
    return play_fan(team, round, (struct fan){.inward = true});
}

bool step_linear_reduce(const struct team_view *team, struct coll_round *round)
{
    return play_fan(team, round, (struct fan){true, true, SEND_COMBINED});
}

/* The root copies a segment into shared memory, and the next one while the others read that. More
 * segments than these would only cost real time. */
bool step_shared_bcast(const struct team_view *team, struct coll_round *round)
{
    enum { MOST_SEGMENTS = 32 };
    int64_t wanted = team->terms->options.segment ? team->terms->options.segment : team->bytes;
    int64_t segment = MAX(MAX(wanted, team->bytes / MOST_SEGMENTS), 1);
    int64_t left = team->bytes - round->number * segment;
    if (team->size == 1 || (round->number > 0 && left <= 0))
        return false;
    if (team->me != team->root) {
        round->receives++;
        return true;
    }
    if (round->number == 0)
        round->copy(round, MIN(left, segment), 1);
    for (int step = 1; step < team->size; step++)
        round->send(round, team_wrap(team, team->root + step), MIN(left, segment), SEND_PUBLISHED);
    round->copy(round, CLAMP(left - segment, 0, segment), 1);
    return true;
}

enum { FLAG_RADIX = 4 };

static int depth_in_flag_tree(int member)
{
    int depth = 0;
    for (; member > 0; member = (member - 1) / FLAG_RADIX)
        depth++;
    return depth;
}

/* Flags in shared memory are raised up a tree, the deepest first. Then all read the root's. */
bool step_shared_barrier(const struct team_view *team, struct coll_round *round)
{
    int raising = depth_in_flag_tree(team->size - 1) - round->number;
    int own = depth_in_flag_tree(team->me);
    if (team->size == 1 || raising < 0)
        return false;
    if (raising == 0 && team->me == 0)
        for (int member = 1; member < team->size; member++)
            round->send(round, member, 0, SEND_PUBLISHED);
    else if (raising == 0)
        round->receives++;
    else if (raising == own)
        round->send(round, (team->me - 1) / FLAG_RADIX, 0, SEND_PUBLISHED);
    else if (raising == own + 1)
        round->receives += CLAMP(team->size - 1 - FLAG_RADIX * team->me, 0, FLAG_RADIX);
    return true;
}

/* The root asks each rank in turn for its block, with an empty message. */
bool step_gather_on_request(const struct team_view *team, struct coll_round *round)
{
    int leaf = round->number / 2;
    if (team->me != team->root && leaf != team->me)
        return leaf < team->me && round_idle_until(round, 2 * team->me);
    if (leaf >= team->size)
        return false;
    return round->number % 2 == 0 ? round_pass(team, round, team->root, leaf, 0, 0)
                                  : round_pass(team, round, leaf, team->root, team->bytes, 0);
}
