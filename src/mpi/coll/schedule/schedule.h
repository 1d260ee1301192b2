/* Collective algorithms as pure schedules: who sends how much to whom in each round. A message is
 * sent and received in the same round, so a receiver only has to count. An algorithm is a list of
 * steps, each with rounds of its own. */
#pragma once

#include "mpi/coll/schedule/uneven.h"

#include <glib.h>

enum { COLL_LARGEST_RADIX = 64 };

/* What may follow an algorithm's name. All zero is its plain form. */
struct coll_options {
    int64_t segment, radix, batch;
    int64_t synchronous, skip_empty, swap_root, long_last; /* switches */
};

/* Ways in which libraries differ that run the same steps. */
enum {
    STYLE_EVEN_STAYS = 1, /* of two ranks that fold into one, the even one goes on */
    STYLE_HALVE_WINDOW =
        2, /* each halving rounds down, where others deal out the remainder first */
};

struct team_view;

/* What holds for all of a team. */
struct coll_terms {
    struct coll_options options;
    unsigned style;
    bool ordered;          /* the operation does not commute */
    int64_t count;         /* of elements in a reduction, 1 or more */
    struct uneven *blocks; /* NULL if all ranks' blocks are equal */
    /* If not NULL, only the two ends know a block's size. */
    int64_t (*own_block)(const struct team_view *team, int peer, bool sent);
    /* If not NULL: how many such blocks are sure to be empty, from `peer` on round the team. */
    int (*distance_to_own_block)(const struct team_view *team, int peer, int direction, bool sent);
    int64_t ring_limit, eager_limit;
};

/* One rank's view of the ranks that run an algorithm, numbered from 0. */
struct team_view {
    int size, me, root;
    bool in_place;
    int64_t bytes; /* as in struct coll_cost */
    const struct coll_terms *terms;
};

enum {
    SEND_COMBINED = 1, /* the receiver reduces it into what it has */
    SEND_SYNCHRONOUS = 2,
    SEND_PUBLISHED = 4, /* as in struct parcel */
};

/* What a rank does in one round. The step calls `send`, and counts its receives. */
struct coll_round {
    int number;
    void (*send)(struct coll_round *round, int to, int64_t bytes, unsigned flags);
    /* `hops` rounds of a ring at once; see ring.h */
    void (*relay)(struct coll_round *round, int to, int hops, int64_t bytes, unsigned flags);
    void (*copy)(struct coll_round *round, int64_t bytes, int64_t blocks); /* in its own memory */
    int receives;
    int idle_until; /* if not 0: the rank has nothing to do before that round */
};

/* Returns false, having done nothing, if the round is past its last. */
typedef bool coll_step(const struct team_view *team, struct coll_round *round);

static inline int rounds_to_cover(int size)
{
    return size > 1 ? (int)g_bit_storage((gulong)size - 1) : 0;
}

static inline int power_of_two_within(int size)
{
    return 1 << (g_bit_storage((gulong)size) - 1);
}

static inline int team_wrap(const struct team_view *team, int rank)
{
    return rank < 0 ? rank + team->size : rank >= team->size ? rank - team->size : rank;
}

/* The bytes of `count` ranks' blocks from `first` on. */
static inline int64_t team_blocks(const struct team_view *team, int first, int count)
{
    const struct uneven *blocks = team->terms->blocks;
    return blocks ? uneven_bytes(blocks, first, count) : team->bytes * count;
}

/* The same where `bytes` is the whole buffer, which a reduce-scatter or a broadcast shares out. */
static inline int64_t team_shares(const struct team_view *team, int first, int count)
{
    if (team->terms->blocks)
        return uneven_bytes(team->terms->blocks, first, count);
    int64_t share = (team->bytes + team->size - 1) / team->size;
    return CLAMP(team->bytes - share * first, 0, share * count);
}

/* The same for a reduction cut into `parts` of whole elements, of which the first are longer,
 * or else the last. */
static inline int64_t team_elements(const struct team_view *team, int parts, int first, int count)
{
    int64_t all = team->terms->count;
    int64_t spare = team->terms->options.long_last ? (first + count == parts) * (all % parts)
                                                   : CLAMP(all % parts - first, 0, count);
    return (all / parts * count + spare) * (team->bytes / all);
}

static inline bool round_exchange(struct coll_round *round, int to, int64_t bytes, unsigned flags)
{
    round->send(round, to, bytes, flags);
    round->receives++;
    return true;
}

/* Either may be empty, and is then left out. */
static inline bool round_exchange_unless_empty(struct coll_round *round, int to, int64_t out,
                                               int64_t in, unsigned flags)
{
    if (out > 0)
        round->send(round, to, out, flags);
    round->receives += in > 0;
    return true;
}

/* A round with one message. */
static inline bool round_pass(const struct team_view *team, struct coll_round *round, int from,
                              int to, int64_t bytes, unsigned flags)
{
    if (team->me == from && from != to)
        round->send(round, to, bytes, flags);
    round->receives += team->me == to && from != to;
    return true;
}

static inline bool round_idle_until(struct coll_round *round, int number)
{
    round->idle_until = number;
    return true;
}
