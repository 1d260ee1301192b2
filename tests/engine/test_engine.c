#include "engine/engine.h"
#include "engine/fiber.h"

enum { EVENTS = 200000, SITES = 5, MANY_SITES = 500 };

/* An event that knows by itself when it should run, and what its path should add up to. */
struct probe {
    sim_time time;
    int serial;
    sim_time totals[SITES][CAUSE_COUNT];
};

static GRand *dice;
static int scheduled, ran;
static struct probe last;

static void run_probe(void *arg);

static void schedule_probe(const struct probe *parent)
{
    struct probe *probe = g_memdup2(parent, sizeof *parent);
    sim_time delay = g_rand_int_range(dice, 0, 4) * ((sim_time)1 << g_rand_int_range(dice, 0, 30));
    int site = g_rand_int_range(dice, 0, SITES), cause = g_rand_int_range(dice, 0, CAUSE_COUNT);
    probe->time += delay;
    probe->serial = ++scheduled;
    probe->totals[site][cause] += delay;
    engine_set_site(site);
    engine_after(delay, cause, CALLBACK(run_probe, probe));
}

static void check_path(const struct probe *probe)
{
    struct probe found = {0};
    g_autoptr(GArray) parts = path_parts(engine.path);
    for (unsigned i = 0; i < parts->len; i++) {
        struct path_part part = g_array_index(parts, struct path_part, i);
        found.totals[part.site][part.cause] = part.duration;
    }
    g_assert_cmpmem(found.totals, sizeof found.totals, probe->totals, sizeof probe->totals);
}

static void run_probe(void *arg)
{
    g_autofree struct probe *probe = arg;
    g_assert_cmpint(engine_now(), ==, probe->time);
    g_assert_true(probe->time > last.time ||
                  (probe->time == last.time && probe->serial > last.serial));
    last = *probe;
    if (++ran % 500 == 0)
        check_path(probe);
    int children = g_rand_int_range(dice, engine.events_pending < 50, 3);
    while (children-- > 0 && scheduled < EVENTS)
        schedule_probe(probe);
}

static void random_events_keep_order_and_paths(const void *first_events)
{
    engine_reset();
    dice = g_rand_new_with_seed(1);
    scheduled = ran = 0;
    last = (struct probe){0};
    while (scheduled < GPOINTER_TO_INT(first_events))
        schedule_probe(&(struct probe){0});
    engine_run();
    g_assert_cmpint(ran, ==, EVENTS);
    g_rand_free(dice);
}

static void tick(void *arg)
{
    int *left = arg;
    engine_set_site((site_id)(*left / 2 % MANY_SITES));
    if (--*left > 0)
        engine_after(7, *left % 2 ? CAUSE_LATENCY : CAUSE_COMPUTE, CALLBACK(tick, left));
}

static void a_long_path_stays_short(void)
{
    engine_reset();
    int left = 1000001, steps = 0;
    tick(&left);
    engine_run();
    g_assert_cmpint(engine_now(), ==, 7000000);
    for (const struct path *step = engine.path; step; step = step->before)
        steps++;
    g_assert_cmpint(steps, <, MANY_SITES);
    g_autoptr(GArray) parts = path_parts(engine.path);
    g_assert_cmpuint(parts->len, ==, 2 * MANY_SITES);
    for (unsigned i = 0; i < parts->len; i++)
        g_assert_cmpint(g_array_index(parts, struct path_part, i).duration, ==, 7000);
}

static void resume(void *arg)
{
    engine_mark_resume(*(struct engine_mark *)arg, CAUSE_LOCK_WAIT);
}

static void a_mark_charges_the_wait(void)
{
    engine_reset();
    struct engine_mark mark = engine_mark();
    engine_after(100, CAUSE_COMPUTE, CALLBACK(resume, &mark));
    engine_run();
    check_path(&(struct probe){.totals[0][CAUSE_LOCK_WAIT] = 100});
}

static struct fiber fiber;

static void count_in_fiber(void *arg)
{
    for (int local = 1; local <= 3; local++) {
        *(int *)arg = local;
        fiber_yield(&fiber);
    }
}

static void a_fiber_keeps_its_place(void)
{
    static char stack[1 << 16];
    int seen = 0;
    fiber_init(&fiber, stack + sizeof stack, sizeof stack, CALLBACK(count_in_fiber, &seen));
    for (int expected = 1; expected <= 3; expected++) {
        fiber_resume(&fiber);
        g_assert_cmpint(seen, ==, expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/engine/few-random-events-keep-order-and-paths", GINT_TO_POINTER(1),
                         random_events_keep_order_and_paths);
    g_test_add_data_func("/engine/many-random-events-keep-order-and-paths", GINT_TO_POINTER(20000),
                         random_events_keep_order_and_paths);
    g_test_add_func("/engine/a-long-path-stays-short", a_long_path_stays_short);
    g_test_add_func("/engine/a-mark-charges-the-wait", a_mark_charges_the_wait);
    g_test_add_func("/engine/a-fiber-keeps-its-place", a_fiber_keeps_its_place);
    return g_test_run();
}
