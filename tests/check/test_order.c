#include "check/order.h"

#include <glib.h>

enum { RANKS = 6, LOCKS = 3 };

/* In the run, so that some share a leaf of the tree of knowledge, some a branch, and some nothing.
 */
static const int far_apart[RANKS] = {0, 31, 32, 600, 8191, 8192}, all[RANKS] = {0, 1, 2, 3, 4, 5};
static const int *real;

/* Plain vector clocks: one for each rank, each lock and the collective under way. */
static uint32_t clocks[RANKS][RANKS], lock_clocks[LOCKS][RANKS];

static void join(uint32_t *into, const uint32_t *from)
{
    for (int rank = 0; rank < RANKS; rank++)
        into[rank] = MAX(into[rank], from[rank]);
}

static void release(int rank, uint32_t *token)
{
    join(token, clocks[rank]);
    clocks[rank][rank]++;
}

static void collective(unsigned speakers, unsigned listeners)
{
    uint32_t token[RANKS] = {0};
    for (int rank = 0; rank < RANKS; rank++) {
        if (speakers >> rank & 1) {
            exchange_release(real[rank], token);
            release(rank, token);
        }
    }
    for (int rank = 0; rank < RANKS; rank++) {
        if (listeners >> rank & 1) {
            exchange_acquire(real[rank], token);
            join(clocks[rank], token);
        }
    }
    exchange_forget(token);
}

static void assert_same_order(void)
{
    for (int rank = 0; rank < RANKS; rank++) {
        for (int other = 0; other < RANKS; other++) {
            uint32_t known = clocks[rank][other];
            g_assert_true(known == 0 ||
                          order_precedes((struct tick){real[other], known}, real[rank]));
            g_assert_true(other == rank ||
                          !order_precedes((struct tick){real[other], known + 1}, real[rank]));
        }
    }
}

static void test_against_vector_clocks(const void *ranks)
{
    real = ranks;
    memset(clocks, 0, sizeof clocks);
    memset(lock_clocks, 0, sizeof lock_clocks);
    struct token locks[LOCKS] = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    order_start(real[RANKS - 1] + 1);
    for (int rank = 0; rank < RANKS; rank++)
        clocks[rank][rank] = 1;
    for (int step = 0; step < 30000; step++) {
        int rank = g_rand_int_range(random, 0, RANKS), lock = g_rand_int_range(random, 0, LOCKS);
        int choice = g_rand_int_range(random, 0, 20);
        if (choice == 0) {
            collective(g_rand_int(random), ~0U);
        } else if (choice < 4) {
            collective(g_rand_int(random), g_rand_int(random));
        } else if (choice < 8 && lock > 0) { /* the first lock only fills up */
            order_acquire(real[rank], &locks[lock]);
            join(clocks[rank], lock_clocks[lock]);
        } else {
            order_release(real[rank], &locks[lock]);
            release(rank, lock_clocks[lock]);
        }
        assert_same_order();
    }
    order_acquire(0, &locks[0]);
    join(clocks[0], lock_clocks[0]);
    assert_same_order();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/order/far-apart", far_apart, test_against_vector_clocks);
    g_test_add_data_func("/order/all-ranks", all, test_against_vector_clocks);
    return g_test_run();
}
