/* Every strategy's plan covers each requested byte exactly once. */
#include "base/settings/io_strategies.h"
#include "mpi/io/schedule.h"

enum { MOST_RANKS = 20, FILE_SIZE = 4096, CASES = 300 };

struct world {
    struct layout runs[MOST_RANKS];
    struct datatype types[MOST_RANKS];
    struct footprint footprints[MOST_RANKS];
    struct team team;
    struct hints hints;
};

#define DRAW(low, high) g_rand_int_range(random, low, high)

static void draw_world(GRand *random, struct world *world)
{
    int size = DRAW(1, MOST_RANKS), hosts[MOST_RANKS];
    for (int rank = 0; rank < size; rank++) {
        int64_t length = DRAW(1, 20), skip = DRAW(0, 30);
        world->runs[rank] = (struct layout){.kind = LAYOUT_RUN,
                                            .size = length,
                                            .runs = 1,
                                            .bounds = {0, length},
                                            .ascending = true};
        world->types[rank] = (struct datatype){.size = length,
                                               .extent = length + DRAW(1, 4) * length,
                                               .true_bounds = {0, length},
                                               .layout = &world->runs[rank]};
        struct range data = {skip, skip + (DRAW(0, 5) ? DRAW(1, 300) : 0)};
        world->footprints[rank] = footprint_make(&world->types[rank], DRAW(0, 1500), data);
        hosts[rank] = DRAW(0, 4);
    }
    world->team = (struct team){.size = size, .nodes = node_map_new(hosts, size)};
    team_choose_aggregators(&world->team, "*:2", (const char *[]){"a", "b", "c", "d"});
    team_spread_aggregators(&world->team, DRAW(1, 9));
    world->hints = hints_default;
    world->hints.cb_write = world->hints.cb_read = HINT_ENABLE;
    world->hints.cb_buffer_size = DRAW(1, 300);
    world->hints.striping_unit = DRAW(0, 2) ? DRAW(1, 200) : 0;
    world->hints.striping_factor = DRAW(0, 6);
}

/* `next` holds each rank's first position that no window has had yet. */
static void check_window(const struct world *world, const struct round_plan *round,
                         const struct window_plan *window, int64_t *next, bool *taken)
{
    int wanted[FILE_SIZE] = {0};
    for (int i = 0; i < window->share_count; i++) {
        const struct share *share = &round->shares[window->first_share + i];
        const struct datatype *type = &world->types[share->member];
        g_assert_cmpint(share->data.begin, ==, next[share->member]);
        for (int64_t at = share->data.begin; at < share->data.end; at++) {
            int64_t offset = world->footprints[share->member].displacement +
                             at / type->size * type->extent + at % type->size;
            g_assert_true(range_contains(window->range, (struct range){offset, offset + 1}));
            wanted[offset]++;
        }
        next[share->member] = share->data.end;
    }
    bool holes = false, tiled = true;
    for (int64_t offset = window->range.begin; offset < window->range.end; offset++) {
        g_assert_false(taken[offset]);
        taken[offset] = true;
        holes |= wanted[offset] == 0;
        tiled &= wanted[offset] == 1;
    }
    g_assert_cmpint(window->has_holes, ==, holes);
    g_assert_cmpint(window->tiled, ==, tiled);
}

static int compare_windows(const void *a, const void *b)
{
    const struct window_plan *first = a, *second = b;
    return range_compare_begins(&first->range, &second->range);
}

static void check_plan(const struct world *world, const struct plan *plan)
{
    g_autoptr(GArray) windows = g_array_new(false, false, sizeof(struct window_plan));
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(struct share));
    struct schedule *schedule = schedule_new(plan, world->footprints, world->team.size);
    for (struct round_plan round; schedule_next(schedule, &round);) {
        bool busy[MOST_RANKS] = {false};
        for (int i = 0; i < round.window_count; i++) {
            struct window_plan window = round.windows[i];
            g_assert_false(busy[window.aggregator]);
            busy[window.aggregator] = true;
            window.first_share += (int)shares->len;
            g_array_append_val(windows, window);
        }
        g_array_append_vals(shares, round.shares, (unsigned)round.share_count);
    }
    schedule_free(schedule);

    g_array_sort(windows, compare_windows);
    int64_t next[MOST_RANKS];
    bool taken[FILE_SIZE] = {false};
    for (int rank = 0; rank < world->team.size; rank++)
        next[rank] = world->footprints[rank].data.begin;
    for (unsigned i = 0; i < windows->len; i++)
        check_window(world, &(struct round_plan){.shares = (struct share *)shares->data},
                     &g_array_index(windows, struct window_plan, i), next, taken);
    for (int rank = 0; rank < world->team.size; rank++)
        g_assert_cmpint(next[rank], ==, world->footprints[rank].data.end);
}

static void test_cover(const void *chosen)
{
    const struct strategy *strategy = chosen;
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int i = 0; i < CASES; i++) {
        struct world world;
        draw_world(random, &world);
        struct plan_input input = {
            .write = DRAW(0, 2),
            .team = &world.team,
            .footprints = world.footprints,
            .hints = &world.hints,
            .driver = strategy_of_library(IO_LIBRARY_ROMIO, DRAW(0, 2) ? "lustre" : "ufs"),
            .local_aggregators = DRAW(1, 3)};
        struct plan plan = {0};
        g_assert_true(strategy->plan(&input, &plan));
        check_plan(&world, &plan);
        plan_clear(&plan);
        node_map_free((struct node_map *)world.team.nodes);
        g_free(world.team.aggregators);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(name) \
    if (strategy_chosen(IO_STRATEGY_##name)->plan) \
        g_test_add_data_func("/io/cover/" #name, strategy_chosen(IO_STRATEGY_##name), test_cover);
    IO_STRATEGIES(ADD)
    return g_test_run();
}
