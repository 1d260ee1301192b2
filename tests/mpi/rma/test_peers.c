#include "mpi/rma/peers.h"

#include <glib.h>

static void test_against_an_array(void)
{
    enum { RANKS = 300 };
    uint8_t posts[RANKS] = {0};
    struct peers peers = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int step = 0; step < 100000; step++) {
        int rank = g_rand_int_range(random, 0, RANKS);
        struct peer *peer = peers_find(&peers, rank);
        g_assert_cmpint(peer ? peer->posts : -1, ==, posts[rank] ? posts[rank] : -1);
        /* The table fills and empties in turn. */
        posts[rank] = step / 5000 % 2 ? 0 : (uint8_t)g_rand_int_range(random, 0, 4);
        peer = peers_get(&peers, rank);
        peer->posts = posts[rank];
        peers_tidy(&peers, peer);
    }
    g_assert_cmpint(peers.count, ==, 0);
    peers_clear(&peers);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/peers/against-an-array", test_against_an_array);
    return g_test_run();
}
