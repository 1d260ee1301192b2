/* ROMIO's Lustre driver: each writer has whole stripes, always of the same storage targets. */
#include "mpi/io/plan.h"

static int count_writers(int aggregators, int64_t stripes, int64_t per_target)
{
    if (aggregators >= stripes)
        return (int)(stripes * MIN(aggregators / stripes, per_target));
    int writers = aggregators;
    while (stripes % writers != 0)
        writers--;
    return writers;
}

static bool pieces_are_large(const struct plan_input *input)
{
    int64_t threshold = input->hints->lustre_coll_threshold, bytes = 0, pieces = 0;
    for (int member = 0; threshold && member < input->team->size; member++) {
        const struct footprint *footprint = &input->footprints[member];
        bytes += range_length(footprint->data);
        pieces += footprint_pieces(footprint, footprint->data);
    }
    return pieces && bytes / pieces > threshold;
}

static bool plan_lustre(const struct plan_input *input, struct plan *plan)
{
    const struct hints *hints = input->hints;
    int64_t unit = input->stripe_size, stripes = input->stripe_count;
    if (!unit) {
        unit = hints->striping_unit ? hints->striping_unit : 1 << 20;
        stripes = MAX(hints->striping_factor, 1);
    }
    if (!input->write)
        return plan_generic(input, unit, plan);
    if (!plan_is_forced(input) && !plan_is_interleaved(input) && pieces_are_large(input))
        return false;
    int writers = count_writers(input->team->aggregator_count, stripes, hints->lustre_co_ratio);
    plan_take_aggregators(plan, input->team, writers);
    plan->cycle = unit;
    plan->skips_holes = hints->lustre_ds_in_coll == HINT_DISABLE;
    return true;
}

const struct strategy strategy_lustre = {
    .name = "lustre", .file_system = "lustre", .plan = plan_lustre};
