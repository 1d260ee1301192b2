/* Random layouts, against a plain list of the offset of every byte. */
#include "mpi/datatype/buffer.h"
#include "mpi/datatype/shape.h"

enum { ROUNDS = 3000, ELEMENTS = 3 };

struct model {
    struct shape shape;
    GArray *offsets;
};

static GRand *dice;

static int roll(int low, int high)
{
    return g_rand_int_range(dice, low, high + 1);
}

static int64_t at(const GArray *offsets, int64_t index)
{
    return g_array_index(offsets, int64_t, index);
}

static GArray *new_offsets(void)
{
    return g_array_new(false, false, sizeof(int64_t));
}

static void add_copies(GArray *to, const GArray *from, int64_t offset, int count, int64_t stride)
{
    for (int copy = 0; copy < count; copy++)
        for (guint i = 0; i < from->len; i++)
            g_array_append_vals(to, &(int64_t){offset + copy * stride + at(from, i)}, 1);
}

/* Mostly one that touches or leaves a gap, so that merging and ascending layouts are common. */
static int64_t random_stride(struct shape shape)
{
    int64_t length = shape.layout ? range_length(shape.layout->bounds) : 0;
    return roll(0, 9) == 0 ? roll(-20, 20) : length + roll(0, 1) * roll(1, 5);
}

static struct model random_model(struct shaper *shaper, int depth)
{
    struct model model = {.offsets = new_offsets()};
    if (depth == 0) {
        const struct datatype *basic = datatype_of(roll(0, 1) ? MPI_SHORT : MPI_CHAR);
        for (int64_t i = 0; i < basic->size; i++)
            g_array_append_val(model.offsets, i);
        model.shape = shape_of(basic);
        return model;
    }
    struct model part = random_model(shaper, depth - 1);
    if (roll(0, 1)) {
        int count = roll(1, 4), offset = roll(-3, 3);
        int64_t stride = random_stride(part.shape);
        model.shape = shape_shift(shaper, shape_repeat(shaper, part.shape, count, stride), offset);
        add_copies(model.offsets, part.offsets, offset, count, stride);
    } else {
        struct shape_list list = {.shaper = shaper};
        for (int64_t left = roll(1, 4), offset = 0; left > 0; left--) {
            int count = roll(0, 3);
            int64_t stride = random_stride(part.shape);
            shape_list_add(&list, offset, part.shape, count, stride);
            add_copies(model.offsets, part.offsets, offset, count, stride);
            offset += count * stride + roll(0, 1);
            if (roll(0, 2) == 0) {
                g_array_unref(part.offsets);
                part = random_model(shaper, roll(0, depth - 1));
            }
        }
        model.shape = shape_list_finish(&list);
    }
    g_array_unref(part.offsets);
    return model;
}

static bool list_bytes(struct strided runs, void *offsets)
{
    g_assert_cmpint(runs.length * runs.count, >, 0);
    for (int64_t run = 0; run < runs.count; run++)
        for (int64_t i = 0; i < runs.length; i++)
            g_array_append_vals(offsets, &(int64_t){runs.offset + run * runs.stride + i}, 1);
    return true;
}

static bool count_runs(struct strided runs, void *total)
{
    *(int64_t *)total += runs.count;
    return true;
}

static bool stop_at_once(struct strided runs, void *visits)
{
    (void)runs;
    ++*(int *)visits;
    return false;
}

static bool ascends(const GArray *offsets)
{
    for (guint i = 1; i < offsets->len; i++)
        if (at(offsets, i) <= at(offsets, i - 1))
            return false;
    return true;
}

static void check_walks(const struct datatype *type, const GArray *offsets)
{
    int begin = roll(0, (int)offsets->len - 1), end = roll(begin + 1, (int)offsets->len);
    g_autoptr(GArray) walked = new_offsets();
    g_assert_true(datatype_walk(type, (struct range){begin, end}, list_bytes, walked));
    g_assert_cmpmem(walked->data, walked->len * sizeof(int64_t),
                    &g_array_index(offsets, int64_t, begin), (end - begin) * sizeof(int64_t));
    int visits = 0;
    g_assert_false(datatype_walk(type, (struct range){begin, end}, stop_at_once, &visits));
    g_assert_cmpint(visits, ==, 1);
    int64_t runs = 0;
    datatype_walk(type, (struct range){0, offsets->len}, count_runs, &runs);
    g_assert_cmpint(runs, ==, datatype_runs(type, ELEMENTS));
}

static void check_positions(const struct datatype *type, const GArray *offsets)
{
    struct range span = {0, 0};
    for (guint i = 0; i < offsets->len; i++) {
        g_assert_cmpint(datatype_offset_of(type, i), ==, at(offsets, i));
        span = range_hull(span, (struct range){at(offsets, i), at(offsets, i) + 1});
    }
    g_assert_cmpint(datatype_span(type, ELEMENTS).begin, ==, span.begin);
    g_assert_cmpint(datatype_span(type, ELEMENTS).end, ==, span.end);
    if (!ascends(offsets))
        return;
    for (int64_t offset = span.begin - 2, below = 0; offset <= span.end; offset++) {
        g_assert_cmpint(datatype_position_of(type, offset), ==, below);
        below += below < offsets->len && at(offsets, below) == offset;
    }
}

static void test_random_layouts(void)
{
    dice = g_rand_new_with_seed(1);
    int ascending = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct shaper shaper = {0};
        struct model model = random_model(&shaper, roll(1, 4));
        const struct layout *layout = model.shape.layout;
        g_assert_cmpint(layout ? layout->size : 0, ==, model.offsets->len);
        if (layout) {
            struct datatype type = {.size = layout->size,
                                    .extent = random_stride(model.shape),
                                    .true_bounds = layout->bounds,
                                    .layout = layout};
            type.dense = layout->kind == LAYOUT_RUN && type.extent == type.size;
            g_assert_cmpint(layout->ascending, ==, ascends(model.offsets));
            ascending += layout->ascending;
            g_autoptr(GArray) offsets = new_offsets();
            add_copies(offsets, model.offsets, 0, ELEMENTS, type.extent);
            check_walks(&type, offsets);
            check_positions(&type, offsets);
        }
        g_array_unref(model.offsets);
        g_slist_free_full(shaper.memory, g_free);
    }
    g_assert_cmpint(ascending, >, ROUNDS / 4);
}

/* A list of a million evenly spaced blocks is as small as the vector that it equals. */
static void test_even_list_is_strided(void)
{
    struct shaper shaper = {0};
    struct shape_list list = {.shaper = &shaper};
    for (int64_t i = 0; i < 1000000; i++)
        shape_list_add(&list, 8 + 64 * i, shape_of(datatype_of(MPI_DOUBLE)), 3, 8);
    const struct layout *layout = shape_list_finish(&list).layout;
    g_assert_cmpint(layout->kind, ==, LAYOUT_REPEAT);
    g_assert_cmpint(layout->stride, ==, 64);
    g_assert_cmpint(layout->child->size, ==, 24);
    g_assert_cmpint(g_slist_length(shaper.memory), <=, 3);
    g_slist_free_full(shaper.memory, g_free);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/layout/random", test_random_layouts);
    g_test_add_func("/layout/even-list-is-strided", test_even_list_is_strided);
    return g_test_run();
}
