/* Open MPI's own MPI-IO with its vulcan component, as in release 4.1. Rounds count requested data.
 * A write has two half buffers, so that one can be written while the other fills. */
#include "mpi/io/plan.h"
#include "mpi/io/vulcan_estimate.h"

/* What it takes a view of one predefined type to hold. */
enum { PLAIN_VIEW_BYTES = 6 << 20 };

static void set_defaults(struct hints *hints)
{
    hints->cb_buffer_size = 32 << 20;
    hints->cb_config_list = "*:*";
}

/* Any rank may become one, with the next view. */
static void keep_all_ranks(G_GNUC_UNUSED struct team *team, G_GNUC_UNUSED struct hints *hints,
                           G_GNUC_UNUSED int stripe_count)
{
}

static int count_aggregators(const struct plan_input *input)
{
    int size = input->team->size;
    if (input->hints->cb_nodes)
        return (int)MIN(input->hints->cb_nodes, size);
    if (input->team->grid_rows)
        return input->team->grid_rows;
    double pieces = 0, views = 0;
    for (int member = 0; member < size; member++) {
        const struct datatype *type = input->footprints[member].type;
        int64_t bytes = type->predefined ? PLAIN_VIEW_BYTES : type->size;
        views += (double)bytes;
        int64_t mean_piece = bytes / MAX(datatype_runs(type, 1), 1);
        pieces += (double)mean_piece;
    }
    int64_t piece = (int64_t)(pieces / size), view = (int64_t)(views / size);
    return vulcan_estimate(size, piece, piece == view, input->hints->cb_buffer_size);
}

/* Groups of neighbouring ranks, the larger ones first. The first rank of each aggregates. */
static int first_of_group(int group, int groups, int size)
{
    return group * (size / groups) + MIN(group, size % groups);
}

static void plan_read(const struct plan_input *input, struct plan *plan)
{
    plan->groups = g_new(int, input->team->size);
    for (int member = 0, group = 0; member < input->team->size; member++) {
        group += group + 1 < plan->aggregator_count && member == plan->aggregators[group + 1];
        plan->groups[member] = group;
    }
    plan->window = input->hints->cb_buffer_size;
    plan->joins_close_runs = true;
}

/* A rank with nothing to write counts as starting at offset 0. */
static int64_t cell_size(const struct plan_input *input, struct range span, int count)
{
    for (int member = 0; member < input->team->size; member++)
        if (range_is_empty(input->footprints[member].data))
            span.begin = 0;
    return MAX(divide_up(range_length(span), count), 1);
}

static int64_t largest_load(const struct plan_input *input, const struct plan *plan, int64_t cell)
{
    g_autofree int64_t *loads = g_new0(int64_t, plan->aggregator_count);
    int64_t largest = 0;
    for (int member = 0; member < input->team->size; member++) {
        const struct footprint *footprint = &input->footprints[member];
        for (int64_t at = footprint->data.begin, next; at < footprint->data.end; at = next) {
            int64_t number = footprint_offset_of(footprint, at) / cell;
            next = footprint_position_of(footprint, (number + 1) * cell);
            int64_t load = loads[number % plan->aggregator_count] += next - at;
            largest = MAX(largest, load);
        }
    }
    return largest;
}

static void plan_write(const struct plan_input *input, struct plan *plan)
{
    int count = plan->aggregator_count;
    struct range span = plan_span(input);
    int64_t size = count == 1 ? MAX(span.end, 1) : cell_size(input, span, count);
    for (int64_t cell = span.begin / size; cell * size < span.end; cell++)
        plan_add_domain(plan, span, (cell + 1) * size, (int)(cell % count));
    plan->window = MAX(input->hints->cb_buffer_size / 2, 1);
    plan->overlaps_writes = largest_load(input, plan, size) > 2 * plan->window;
    plan->joins_close_runs = !plan->overlaps_writes;
    plan->shares_all_lists = true;
}

static bool plan_vulcan(const struct plan_input *input, struct plan *plan)
{
    if (input->team->size <= 2)
        return false;
    int count = plan->aggregator_count = count_aggregators(input);
    plan->aggregators = g_new(int, count);
    for (int i = 0; i < count; i++)
        plan->aggregators[i] = first_of_group(i, count, input->team->size);
    plan->window_is_data = plan->skips_holes = true;
    (input->write ? plan_write : plan_read)(input, plan);
    return true;
}

const struct strategy strategy_vulcan = {
    .name = "vulcan",
    .is_driver = true,
    .library = IO_LIBRARY_OMPIO,
    .hints.obeyed = HINTS("cb_nodes", "cb_buffer_size"),
    .hints.only_at_open = HINTS("cb_buffer_size"),
    .set_defaults = set_defaults,
    .choose_aggregators = keep_all_ranks,
    .plan = plan_vulcan,
    .nonblocking = &strategy_independent,
    .splits_are_nonblocking = true,
    .sieving = SIEVE_STYLE_OMPIO,
    .sync = SYNC_AFTER_BARRIER,
    .locks_whole_file = true,
};
