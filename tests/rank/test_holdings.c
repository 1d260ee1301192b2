/* Against a map with a flag for each page. */
#include "rank/measure/holdings.h"

#include <signal.h>

/* Nothing is mapped there, so each warming faults. */
enum { PAGE = HOLDINGS_LEAST_BLOCK, PAGES = 200, BASE = 1 << 20 };

static void on_fault(G_GNUC_UNUSED int number, G_GNUC_UNUSED siginfo_t *info, void *context)
{
    g_assert_true(holdings_take_fault(context));
}

static void test_blocks_come_and_go(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct holdings holdings = {0};
    bool held[PAGES] = {0};
    for (int turn = 0; turn < 5000; turn++) {
        int64_t first = g_rand_int_range(random, 0, PAGES - 20);
        int64_t end = first + g_rand_int_range(random, 1, 20), bytes = 0;
        bool adds = g_rand_boolean(random);
        (adds ? holdings_add
              : holdings_remove)(&holdings, (struct range){BASE + first * PAGE, BASE + end * PAGE});
        for (int page = 0; page < PAGES; page++) {
            held[page] = page >= first && page < end ? adds : held[page];
            bytes += held[page] ? PAGE : 0;
        }
        g_assert_cmpint(holdings.bytes, ==, bytes);
        g_assert_cmpint(holdings_warm(&holdings, INT64_MAX), ==, bytes);
    }
    g_array_unref(holdings.ranges);
}

static void test_short_blocks_count_in_runs(void)
{
    struct holdings holdings = {0};
    for (int64_t row = 0; row < 1000; row++)
        holdings_add(&holdings, (struct range){BASE + row * 1040, BASE + row * 1040 + 1024});
    g_assert_cmpint(holdings.bytes, >, 1040000 - PAGE);
    g_assert_cmpint(holdings.bytes, <=, 1040000);
    g_assert_cmpint(holdings_warm(&holdings, 500000), ==, 0);
    g_array_unref(holdings.ranges);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    g_test_add_func("/holdings/blocks", test_blocks_come_and_go);
    g_test_add_func("/holdings/runs", test_short_blocks_count_in_runs);
    return g_test_run();
}
