/* Cray's MPI-IO on Lustre, with its default alignment (cb_align=2): an aggregator for each stripe
 * of the layout, which reads or writes one stripe in a round. */
#include "mpi/io/plan.h"

static void set_defaults(struct hints *hints)
{
    hints->cb_config_list = "*:*";
    hints->ds_read = hints->ds_write = HINT_DISABLE;
}

static void choose_aggregators(struct team *team, struct hints *hints, int stripe_count)
{
    int64_t by_stripes = MAX(stripe_count, 1) * hints->cray_multiplier;
    team_spread_aggregators(team, hints->cb_nodes ? hints->cb_nodes : by_stripes);
    hints->cb_nodes = team->aggregator_count;
}

static bool plan_cray(const struct plan_input *input, struct plan *plan)
{
    plan_take_aggregators(plan, input->team, input->team->aggregator_count);
    plan->cycle = plan_stripe_size(input, 1 << 20);
    plan->skips_holes = input->write && input->hints->ds_write == HINT_DISABLE;
    return true;
}

const struct strategy strategy_cray = {
    .name = "cray",
    .is_driver = true,
    .library = IO_LIBRARY_CRAY,
    .file_system = "lustre",
    .hints.obeyed =
        HINTS(HINTS_OF_SIEVING, HINTS_OF_BUFFERING, HINTS_OF_AGGREGATORS, "ind_wr_buffer_size",
              "striping_unit", "overstriping_factor", "cray_cb_nodes_multiplier",
              "cray_cb_write_lock_mode", "cray_cb_lock_ahead_num_extents"),
    .set_defaults = set_defaults,
    .choose_aggregators = choose_aggregators,
    .plan = plan_cray,
};
