/* Open MPI's vulcan: rounds of requested data, in two half buffers, so that one can be written
 * while the other fills. */
#include "mpi/io/plan.h"

enum { RANKS_PER_AGGREGATOR = 8 };

static void set_defaults(struct hints *hints)
{
    hints->cb_buffer_size = 32 << 20;
}

static bool plan_vulcan(const struct plan_input *input, struct plan *plan)
{
    const struct team *team = input->team;
    int count = CLAMP(team->size / RANKS_PER_AGGREGATOR, 1, team->aggregator_count);
    plan->aggregator_count = count;
    plan->aggregators = g_new(int, count);
    for (int i = 0; i < count; i++)
        plan->aggregators[i] = (int)((int64_t)i * team->size / count);

    struct range span = plan_span(input);
    int64_t size = MAX(divide_up(range_length(span), count), 1);
    for (int64_t cell = span.begin / size; cell * size < span.end; cell++)
        plan_add_domain(plan, span, (cell + 1) * size, (int)(cell % count));
    plan->window = divide_up(input->hints->cb_buffer_size, 2);
    plan->window_is_data = plan->skips_holes = plan->shares_all_lists = true;
    plan->overlaps_writes = size > 2 * plan->window;
    return true;
}

const struct strategy strategy_vulcan = {
    .name = "vulcan",
    .is_driver = true,
    .library = IO_LIBRARY_OMPIO,
    .hints = HINTS(HINTS_OF_SIEVING, HINTS_OF_BUFFERING, HINTS_OF_AGGREGATORS, "ind_wr_buffer_size",
                   "cb_buffer_size"),
    .set_defaults = set_defaults,
    .plan = plan_vulcan,
};
