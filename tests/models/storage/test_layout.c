/* Striping and range maps, against models that go byte by byte. */
#include "models/storage/layout.h"
#include "models/storage/range_map.h"

static void test_objects(void)
{
    for (int count = 1; count <= 4; count++) {
        struct storage_layout layout = {"lustre", 5, count, NULL};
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
    struct storage_layout layout = {"lustre", 5, 3, NULL};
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

enum { MOST_PARTS = 4, MOST_OBJECTS = 4 * MOST_PARTS, BYTES = 120 };

static void draw_components(GRand *random, struct layout_component *components)
{
    int count = g_rand_int_range(random, 1, MOST_PARTS + 1);
    struct layout_component before = {0};
    for (int i = 0; i < count; i++) {
        int64_t end = i + 1 < count ? before.end + g_rand_int_range(random, 1, 40) : INT64_MAX;
        int size = g_rand_int_range(random, 1, 9), stripes = g_rand_int_range(random, 1, 5);
        components[i] = before = (struct layout_component){
            before.end, end, size, stripes, before.first_object + before.stripe_count, false};
    }
}

static void check_range(const struct storage_layout *layout, const int *owners, struct range range)
{
    int64_t expected[MOST_OBJECTS] = {0};
    int touched = 0;
    for (int64_t offset = range.begin; offset < range.end; offset++)
        if (expected[owners[offset]]++ == 0)
            g_assert_cmpint(layout_nth_object(layout, range, touched++), ==, owners[offset]);
    g_assert_cmpint(layout_objects_touched(layout, range), ==, touched);
    for (int object = 0; object < layout_object_count(layout); object++)
        g_assert_cmpint(range_length(layout_range_in(layout, object, range)), ==, expected[object]);
    int64_t end = range.begin;
    while (end < range.end && owners[end] == owners[range.begin])
        end++;
    g_assert_cmpint(layout_first_piece(layout, range).end, ==, end);
}

static void test_progressive(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        struct layout_component components[MOST_PARTS];
        draw_components(random, components);
        struct storage_layout layout = {.components = components};
        int owners[BYTES];
        int64_t filled[MOST_OBJECTS] = {0};
        const struct layout_component *part = components;
        for (int offset = 0; offset < BYTES; offset++) {
            part += offset == part->end;
            int owner = part->first_object + offset / (int)part->stripe_size % part->stripe_count;
            g_assert_cmpint(layout_object_at(&layout, offset), ==, owner);
            g_assert_cmpint(layout_width_at(&layout, offset), ==, part->stripe_count);
            g_assert_cmpint(layout_offset_in(&layout, owner, offset), ==, filled[owner]);
            filled[owners[offset] = owner]++;
        }
        for (int i = 0; i < 50; i++) {
            int begin = g_rand_int_range(random, 0, BYTES);
            check_range(&layout, owners,
                        (struct range){begin, g_rand_int_range(random, begin + 1, BYTES + 1)});
        }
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
    g_test_add_func("/layout/progressive", test_progressive);
    g_test_add_func("/range-map/neighbours", test_range_map);
    return g_test_run();
}
