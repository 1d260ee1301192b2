/* The event queue against a list that is searched from end to end. */
#include "engine/queue.h"

enum { STEPS = 60000 };

struct probe {
    sim_time time;
    bool taken;
};

struct pattern {
    int most_pending;
    int delay_bits;    /* a delay has up to so many; 0 makes every event a tie */
    int distant_every; /* one event in so many is far off; 0 for none */
};

static struct probe probes[STEPS];
static int fetches;

static void fetch(const void *arg)
{
    g_assert_false(((const struct probe *)arg)->taken);
    fetches++;
}

static const struct prefetch prefetch = {sizeof(struct probe), fetch, fetch};

/* The list is in the order of adding, so the first of the earliest wins. */
static unsigned earliest_in(const GPtrArray *pending)
{
    struct probe *const *each = (struct probe **)pending->pdata;
    unsigned earliest = 0;
    for (unsigned i = 1; i < pending->len; i++)
        if (each[i]->time < each[earliest]->time)
            earliest = i;
    return earliest;
}

static sim_time take(struct event_queue *queue, GPtrArray *pending)
{
    struct probe *expected = g_ptr_array_remove_index(pending, earliest_in(pending));
    g_assert_cmpint(event_queue_next_time(queue), ==, expected->time);
    const struct queued_event *event = event_queue_take(queue);
    g_assert_true(event->callback.arg == expected);
    g_assert_cmpint(event->time, ==, expected->time);
    expected->taken = true;
    return expected->time;
}

static sim_time delay_in(const struct pattern *pattern, GRand *dice)
{
    if (pattern->distant_every && g_rand_int_range(dice, 0, pattern->distant_every) == 0)
        return (sim_time)1 << g_rand_int_range(dice, 30, 52);
    return g_rand_int_range(dice, 0, 1 << g_rand_int_range(dice, 0, pattern->delay_bits + 1));
}

static void keeps_order(const void *data)
{
    const struct pattern *pattern = data;
    g_autofree struct event_queue *queue = g_new0(struct event_queue, 1);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GRand) dice = g_rand_new_with_seed(3);
    sim_time now = 0;
    fetches = 0;
    for (int added = 0; added < STEPS;) {
        unsigned goal = (unsigned)g_rand_int_range(dice, 0, pattern->most_pending + 1);
        for (; pending->len < goal && added < STEPS; added++) {
            probes[added] = (struct probe){now + delay_in(pattern, dice), false};
            *event_queue_add(queue, probes[added].time) = (struct queued_event){
                probes[added].time, {NULL, &probes[added]}, NULL, &prefetch, 0};
            g_ptr_array_add(pending, &probes[added]);
            if (g_rand_int_range(dice, 0, 3) == 0)
                now = take(queue, pending);
        }
        while (pending->len > (added < STEPS ? goal : 0))
            now = take(queue, pending);
    }
    g_assert_cmpint(event_queue_next_time(queue), ==, TIME_NEVER);
    g_assert_null(event_queue_take(queue));
    g_assert_cmpint(fetches, >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/queue/few", &(struct pattern){6, 20, 0}, keeps_order);
    g_test_add_data_func("/queue/ties", &(struct pattern){500, 0, 0}, keeps_order);
    g_test_add_data_func("/queue/close", &(struct pattern){500, 4, 0}, keeps_order);
    g_test_add_data_func("/queue/spread", &(struct pattern){500, 30, 0}, keeps_order);
    g_test_add_data_func("/queue/some-distant", &(struct pattern){300, 12, 50}, keeps_order);
    return g_test_run();
}
