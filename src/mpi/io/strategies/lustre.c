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
    int64_t unit = plan_stripe_size(input, 1 << 20);
    int64_t stripes = input->stripe_size ? input->stripe_count : MAX(hints->striping_factor, 1);
    if (!input->write)
        return plan_generic(input, unit, plan);
    if (!plan_is_forced(input) && !plan_is_interleaved(input) && pieces_are_large(input))
        return false;
    int writers = count_writers(input->team->aggregator_count, stripes, hints->lustre_co_ratio);
    plan_take_aggregators(plan, input->team, writers);
    plan->cycle = unit;
    plan->skips_holes = hints->lustre_ds_in_coll != HINT_ENABLE;
    return true;
}

const struct strategy strategy_lustre = {
    .name = "lustre",
    .is_driver = true,
    .library = IO_LIBRARY_ROMIO,
    .file_system = "lustre",
    .hints.obeyed =
        HINTS(HINTS_OF_SIEVING, HINTS_OF_BUFFERING, HINTS_OF_AGGREGATORS, "cb_buffer_size",
              "striping_unit", "romio_min_fdomain_size", "romio_synchronized_flush",
              "romio_lustre_co_ratio", "romio_lustre_coll_threshold", "romio_lustre_ds_in_coll",
              "romio_lustre_cb_lock_ahead_write", "romio_lustre_cb_lock_ahead_num_extents"),
    .hints.only_for_reads = HINTS("cb_buffer_size", "romio_min_fdomain_size"),
    .plan = plan_lustre,
    .nonblocking = &strategy_romio,
    .sieving = SIEVE_STYLE_STRIPES,
};
