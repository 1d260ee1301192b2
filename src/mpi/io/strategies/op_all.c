/* SMPI's partitioning, corrected: every rank takes one equal chunk of the range. */
#include "mpi/io/plan.h"

/* Whether each rank has one run, and the runs follow each other with no gap or overlap. */
static bool is_one_block_each(const struct plan_input *input)
{
    g_autofree struct range *spans = g_new(struct range, input->team->size);
    size_t count = 0;
    for (int member = 0; member < input->team->size; member++) {
        const struct footprint *footprint = &input->footprints[member];
        if (range_length(footprint->span) != range_length(footprint->data))
            return false;
        if (!range_is_empty(footprint->span))
            spans[count++] = footprint->span;
    }
    qsort(spans, count, sizeof *spans, range_compare_begins);
    for (size_t i = 1; i < count; i++)
        if (spans[i].begin != spans[i - 1].end)
            return false;
    return true;
}

static bool plan_op_all(const struct plan_input *input, struct plan *plan)
{
    int size = input->team->size;
    if (!plan_is_forced(input) && (size == 1 || is_one_block_each(input)))
        return false;
    struct range span = plan_span(input);
    int64_t chunk = divide_up(range_length(span), size);
    plan->aggregator_count = size;
    plan->aggregators = g_new(int, size);
    for (int member = 0; member < size; member++) {
        plan->aggregators[member] = member;
        plan_add_domain(plan, span, span.begin + (member + 1) * chunk, member);
    }
    plan->window = input->hints->cb_buffer_size;
    plan->skips_holes = plan->lockstep = plan->always_packs = true;
    return true;
}

const struct strategy strategy_op_all = {
    .name = "op_all",
    .hints.obeyed = HINTS(HINTS_OF_SIEVING, HINTS_OF_BUFFERING, "ind_wr_buffer_size",
                          "cb_buffer_size", "romio_synchronized_flush"),
    .plan = plan_op_all,
};
