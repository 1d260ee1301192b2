#include "check/pattern.h"

#include <glib.h>

enum { BYTES = 400 };

static struct pattern random_pattern(GRand *random, bool bytes[BYTES])
{
    int first = g_rand_int_range(random, 180, 220), length = g_rand_int_range(random, 1, 5);
    int stride = g_rand_int_range(random, -12, 13), count = g_rand_int_range(random, 1, 12);
    for (int run = 0; run < count; run++)
        for (int i = 0; i < length; i++)
            bytes[first + run * stride + i] = true;
    return pattern_of(first, length, stride, count);
}

static void test_against_bitmaps(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int covers = 0;
    for (int step = 0; step < 50000; step++) {
        bool in_a[BYTES] = {0}, in_b[BYTES] = {0}, covered = true;
        struct pattern a = random_pattern(random, in_a), b = random_pattern(random, in_b);
        int begin = 0;
        while (begin < BYTES && !(in_a[begin] && in_b[begin]))
            begin++;
        int end = begin;
        while (end < BYTES && in_a[end] && in_b[end])
            end++;
        struct range overlap = pattern_overlap(a, b);
        g_assert_cmpint(range_length(overlap), ==, end - begin);
        g_assert_true(begin == end || overlap.begin == begin);
        for (int i = 0; i < BYTES; i++)
            covered &= in_a[i] || !in_b[i];
        g_assert_true(covered || !pattern_covers(a, b));
        covers += pattern_covers(a, b);
    }
    g_assert_cmpint(covers, >, 100);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pattern/against-bitmaps", test_against_bitmaps);
    return g_test_run();
}
