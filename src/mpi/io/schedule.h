/* Unfolds a plan into rounds, one at a time. It is as pure as the plan, and its cost follows the
 * pieces that are moved: a rank with nothing in a round, and a round with nothing, cost nothing. */
#pragma once

#include "mpi/io/plan.h"

/* What one member has in one window. */
struct share {
    int member;
    int party; /* who exchanges it: the member, or its proxy */
    struct range data;
    int64_t pieces;
};

/* What one aggregator handles in one round. */
struct window_plan {
    int aggregator; /* among the plan's */
    struct range range;
    int first_share, share_count; /* in the round; those of one party are together */
    int64_t bytes, pieces;
    bool tiled; /* each byte of the range is requested exactly once */
    bool has_holes;
};

struct round_plan {
    int64_t index;
    const struct window_plan *windows;
    int window_count;
    const struct share *shares;
    int share_count;
};

/* The list of pieces that one party sends to one aggregator before the rounds. */
struct piece_list {
    int party, aggregator;
    int64_t pieces;
};

struct schedule;

/* The plan and the footprints must outlast it. */
struct schedule *schedule_new(const struct plan *plan, const struct footprint *footprints,
                              int members);
void schedule_free(struct schedule *schedule);

/* One for each of the plan's aggregators, with `rank` its member. */
const struct io_aggregator_load *schedule_loads(const struct schedule *schedule);

/* An array of struct piece_list. */
const GArray *schedule_lists(const struct schedule *schedule);

/* Gives the next round that has data, good until the next call, or returns false. */
bool schedule_next(struct schedule *schedule, struct round_plan *round);

/* The ascending, separate runs that the shares cover, as a new array of struct range. */
GArray *schedule_runs(const struct footprint *footprints, const struct share *shares, int count);
