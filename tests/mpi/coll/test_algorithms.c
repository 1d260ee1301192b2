/* Every schedule must pair each send with a receive in the same round, and make each result wait
 * for all the data that it needs. */
#include "mpi/coll/algorithm.h"

#include <string.h>

enum { MOST_RANKS = 64 };

static struct {
    int me;
    uint64_t knows[MOST_RANKS], learns[MOST_RANKS]; /* bit i: has heard from rank i */
    int balance[MOST_RANKS];
    int64_t bytes, received[MOST_RANKS];
} play;

static struct uneven *blocks;

static void note_send(struct coll_round *round, int to, int64_t bytes, bool combined)
{
    (void)round, (void)combined;
    g_assert_true(to >= 0 && to < MOST_RANKS && to != play.me);
    play.learns[to] |= play.knows[play.me];
    play.balance[to]++;
    play.bytes += bytes;
    play.received[to] += bytes;
}

static void note_relay(struct coll_round *round, int to, int hops)
{
    (void)hops;
    note_send(round, to, 0, false);
}

static void run_algorithm(coll_algorithm *algorithm, struct coll_cost cost, int size)
{
    bool ended[MOST_RANKS] = {false};
    for (int number = 0, running = size; running > 0; number++) {
        for (play.me = 0; play.me < size; play.me++) {
            struct coll_round round = {number, note_send, note_relay, 0};
            struct team_view team = {size, play.me, cost.root, cost.bytes, blocks};
            if (!ended[play.me] && !algorithm(&team, &round)) {
                ended[play.me] = true;
                running--;
            }
            play.balance[play.me] -= round.receives;
        }
        for (int rank = 0; rank < MOST_RANKS; rank++) {
            g_assert_cmpint(play.balance[rank], ==, 0);
            play.knows[rank] |= play.learns[rank];
        }
    }
}

static void run_collective(struct coll_cost cost, struct coll_traits traits, int size)
{
    memset(&play, 0, sizeof play);
    for (int rank = 0; rank < size; rank++)
        play.knows[rank] = UINT64_C(1) << rank;
    for (coll_algorithm *const *step = coll_choose(&cost, &traits, size); *step; step++)
        run_algorithm(*step, cost, size);
}

static uint64_t needed_by(int rank, struct coll_cost cost, int size)
{
    if (cost.pattern == COLL_BCAST || cost.pattern == COLL_SCATTER)
        return UINT64_C(1) << cost.root;
    if ((cost.pattern == COLL_REDUCE || cost.pattern == COLL_GATHER) && rank != cost.root)
        return 0;
    return UINT64_MAX >> (MOST_RANKS - (cost.pattern == COLL_SCAN ? rank + 1 : size));
}

static void results_wait_for_their_data(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 20000; trial++) {
        int size = g_rand_int_range(dice, 1, MOST_RANKS + 1);
        int64_t count = (int64_t)1 << g_rand_int_range(dice, 0, 20);
        struct coll_cost cost = {g_rand_int_range(dice, 0, COLL_SCAN + 1), count * 4, count,
                                 g_rand_int_range(dice, 0, size), false};
        struct coll_traits traits = {
            g_rand_boolean(dice), g_rand_boolean(dice), g_rand_boolean(dice), false, 32, 65536};
        run_collective(cost, traits, size);
        for (int rank = 0; rank < size; rank++)
            g_assert_cmphex(needed_by(rank, cost, size) & ~play.knows[rank], ==, 0);
    }
}

/* The textbook volumes, on 16 ranks. */
static void bytes_moved(void)
{
    static const struct {
        struct coll_cost cost;
        int64_t total;
    } cases[] = {
        {{COLL_BCAST, 1000}, 15 * 1000},                   /* binomial */
        {{COLL_BCAST, 16000}, 32 * 1000 + 16 * 15 * 1000}, /* scatter, allgather */
        {{COLL_ALLREDUCE, 8, 1}, 16 * 4 * 8},              /* recursive doubling */
        {{COLL_ALLREDUCE, 1600, 200}, 2 * 16 * 15 * 100},  /* reduce-scatter, allgather */
        {{COLL_ALLGATHER, 100}, 16 * 15 * 100},
        {{COLL_ALLTOALL, 256}, 16 * 4 * 8 * 256}, /* Bruck */
        {{COLL_ALLTOALL, 257}, 16 * 15 * 257},    /* scattered */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_collective(cases[i].cost, (struct coll_traits){.ring_limit = 16}, 16);
        g_assert_cmpint(play.bytes, ==, cases[i].total);
    }
}

/* In an allgather each rank gets the others' bytes once, and hears from all who have any. In a
 * reduce-scatter each that has a share hears from everyone. */
static void check_uneven(enum coll_pattern pattern, const int *counts, int size, int64_t total)
{
    uint64_t owners = 0, everyone = UINT64_MAX >> (MOST_RANKS - size);
    for (int rank = 0; rank < size; rank++)
        owners |= (uint64_t)(counts[rank] > 0) << rank;
    int64_t bytes = pattern == COLL_ALLGATHER ? (total + size - 1) / size : total;
    run_collective((struct coll_cost){.pattern = pattern, .bytes = bytes},
                   (struct coll_traits){.uneven = true, .ring_limit = MOST_RANKS}, size);
    for (int rank = 0; rank < size; rank++) {
        uint64_t needed = pattern == COLL_ALLGATHER ? owners : counts[rank] ? everyone : 0;
        g_assert_cmphex(needed & ~play.knows[rank], ==, 0);
        if (pattern == COLL_ALLGATHER)
            g_assert_cmpint(play.received[rank], ==, total - counts[rank]);
    }
}

static void uneven_blocks(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 1500; trial++) {
        int counts[MOST_RANKS], size = g_rand_int_range(dice, 2, 34);
        int most = 2 << g_rand_int_range(dice, 0, 17);
        int64_t total = 0;
        for (int rank = 0; rank < size; rank++)
            total += counts[rank] = g_rand_boolean(dice) ? g_rand_int_range(dice, 0, most) : 0;
        blocks = uneven_new((struct numbers){.at = counts}, size, 1);
        if (!blocks)
            continue;
        check_uneven(COLL_ALLGATHER, counts, size, total);
        check_uneven(COLL_REDUCE_SCATTER, counts, size, total);
        g_clear_pointer(&blocks, uneven_release);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/coll/results-wait-for-their-data", results_wait_for_their_data);
    g_test_add_func("/coll/bytes-moved", bytes_moved);
    g_test_add_func("/coll/uneven-blocks", uneven_blocks);
    return g_test_run();
}
