/* Striping and range maps, against models that go byte by byte. */
#include "models/storage/layout.h"
#include "models/storage/range_map.h"

static void test_objects(void)
{
    for (int count = 1; count <= 4; count++) {
        struct storage_layout layout = {"lustre", 5, count};
        int64_t filled[4] = {0};
        for (int64_t offset = 0; offset < 100; offset++) {
            for (int object = 0; object < count; object++)
                g_assert_cmpint(layout_offset_in(&layout, object, offset), ==, filled[object]);
            filled[layout_object_at(&layout, offset)]++;
        }
        g_assert_cmpint(filled[0], ==, ((int[]){100, 50, 35, 25})[count - 1]);
    }
}

static void test_objects_touched(void)
{
    struct storage_layout layout = {"lustre", 5, 3};
    for (int64_t begin = 0; begin < 30; begin++)
        for (int64_t end = begin + 1; end < 60; end++) {
            struct range range = {begin, end};
            int64_t found = 0;
            for (int n = 0; n < layout_objects_touched(&layout, range); n++) {
                struct range part =
                    layout_range_in(&layout, layout_nth_object(&layout, range, n), range);
                g_assert_false(range_is_empty(part));
                found += range_length(part);
            }
            g_assert_cmpint(found, ==, end - begin);
        }
}

static void test_range_map(void)
{
    struct range ranges[] = {{10, 12}, {0, 3}, {20, 30}, {3, 4}, {12, 13}};
    struct range_map map = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        range_map_insert(&map, &ranges[i]);
    for (int64_t offset = 0; offset < 32; offset++) {
        struct range *after = NULL, *before = NULL;
        for (struct range *range = ranges; range < ranges + G_N_ELEMENTS(ranges); range++) {
            if (range->end > offset && (!after || range->begin < after->begin))
                after = range;
            if (range->begin < offset && (!before || range->begin > before->begin))
                before = range;
        }
        g_assert_true(range_map_first_ending_after(&map, offset) == after);
        g_assert_true(range_map_last_beginning_before(&map, offset) == before);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/layout/objects", test_objects);
    g_test_add_func("/layout/objects-touched", test_objects_touched);
    g_test_add_func("/range-map/neighbours", test_range_map);
    return g_test_run();
}
