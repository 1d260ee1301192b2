/* Every strategy's plan covers each requested byte exactly once. */
#include "base/settings/io_strategies.h"
#include "mpi/io/schedule.h"
#include "mpi/io/vulcan_estimate.h"

enum { MOST_RANKS = 20, MOST_DATA = 330, FILE_SIZE = 4096, CASES = 300 };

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
    world->hints.cb_nodes = DRAW(0, 9);
    world->hints.striping_unit = DRAW(0, 2) ? DRAW(1, 200) : 0;
    world->hints.striping_factor = DRAW(0, 6);
}

struct coverage {
    int moves[MOST_RANKS][MOST_DATA]; /* of each position */
    bool taken[FILE_SIZE];
};

static void check_window(const struct world *world, const struct plan *plan,
                         const struct round_plan *round, const struct window_plan *window,
                         struct coverage *coverage)
{
    int wanted[FILE_SIZE] = {0};
    for (int i = 0; i < window->share_count; i++) {
        const struct share *share = &round->shares[window->first_share + i];
        const struct datatype *type = &world->types[share->member];
        for (int64_t at = share->data.begin; at < share->data.end; at++) {
            int64_t offset = world->footprints[share->member].displacement +
                             at / type->size * type->extent + at % type->size;
            g_assert_true(range_contains(window->range, (struct range){offset, offset + 1}));
            wanted[offset]++;
            coverage->moves[share->member][at]++;
        }
    }
    bool holes = false, tiled = true;
    for (int64_t offset = window->range.begin; offset < window->range.end; offset++) {
        /* Groups read for themselves, and a window that counts data may span another's bytes. */
        if (!plan->groups && (wanted[offset] || !plan->window_is_data)) {
            g_assert_false(coverage->taken[offset]);
            coverage->taken[offset] = true;
        }
        holes |= wanted[offset] == 0;
        tiled &= wanted[offset] == 1;
    }
    g_assert_cmpint(window->has_holes, ==, holes);
    g_assert_cmpint(window->tiled, ==, tiled);
}

static void check_plan(const struct world *world, const struct plan *plan)
{
    g_autofree struct coverage *coverage = g_new0(struct coverage, 1);
    struct schedule *schedule = schedule_new(plan, world->footprints, world->team.size);
    for (struct round_plan round; schedule_next(schedule, &round);) {
        bool busy[MOST_RANKS] = {false};
        for (int i = 0; i < round.window_count; i++) {
            g_assert_false(busy[round.windows[i].aggregator]);
            busy[round.windows[i].aggregator] = true;
            check_window(world, plan, &round, &round.windows[i], coverage);
        }
    }
    schedule_free(schedule);
    for (int rank = 0; rank < world->team.size; rank++)
        for (int at = 0; at < MOST_DATA; at++)
            g_assert_cmpint(
                coverage->moves[rank][at], ==,
                range_contains(world->footprints[rank].data, (struct range){at, at + 1}));
}

/* The figures are those of Open MPI 4.1.4's own function, with its buffer of 32 MiB. */
static void test_vulcan_estimate(void)
{
    static const struct {
        int ranks, plain_view, short_pieces, long_pieces, one_short_piece;
    } rows[] = {{7, 1, 1, 1, 1},     {24, 3, 1, 3, 1},     {64, 8, 1, 8, 4},
                {100, 12, 1, 12, 4}, {512, 64, 1, 64, 16}, {4096, 192, 1, 128, 64}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        int ranks = rows[i].ranks, buffer = 32 << 20;
        g_assert_cmpint(vulcan_estimate(ranks, 6 << 20, true, buffer), ==, rows[i].plain_view);
        g_assert_cmpint(vulcan_estimate(ranks, 1024, false, buffer), ==, rows[i].short_pieces);
        g_assert_cmpint(vulcan_estimate(ranks, 1 << 20, false, buffer), ==, rows[i].long_pieces);
        g_assert_cmpint(vulcan_estimate(ranks, 64 << 10, true, buffer), ==,
                        rows[i].one_short_piece);
    }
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
        bool goes_alone = g_str_equal(strategy->name, "vulcan") && world.team.size <= 2;
        g_assert_cmpint(strategy->plan(&input, &plan), ==, !goes_alone);
        if (!goes_alone)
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
    g_test_add_func("/io/vulcan_estimate", test_vulcan_estimate);
    return g_test_run();
}
