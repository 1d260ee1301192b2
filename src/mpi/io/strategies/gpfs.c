/* ROMIO's GPFS driver: domains of whole blocks, so that no two aggregators want one token. */
#include "mpi/io/plan.h"

static void set_defaults(struct hints *hints)
{
    hints->cb_read = hints->cb_write = HINT_ENABLE;
    hints->ind_wr_buffer_size = 4 << 20;
}

static bool plan_gpfs(const struct plan_input *input, struct plan *plan)
{
    if (!plan_is_forced(input) && !plan_is_interleaved(input))
        return false;
    int64_t block = plan_stripe_size(input, 4 << 20);
    int count = input->team->aggregator_count;
    struct range span = plan_announced_span(input);
    int64_t next = span.begin / block, blocks = divide_up(span.end, block) - next;
    for (int i = 0; i < count; i++) {
        next += blocks / count + (i < blocks % count);
        plan_add_domain(plan, span, next * block, i);
    }
    plan_take_aggregators(plan, input->team, count);
    plan->window = input->hints->cb_buffer_size;
    plan->lockstep = plan->always_packs = true;
    return true;
}

const struct strategy strategy_gpfs = {
    .name = "gpfs",
    .is_driver = true,
    .library = IO_LIBRARY_ROMIO,
    .file_system = "gpfs",
    .hints.obeyed = HINTS(HINTS_OF_SIEVING, HINTS_OF_BUFFERING, "ind_wr_buffer_size",
                          "cb_buffer_size", "striping_unit"),
    .set_defaults = set_defaults,
    .plan = plan_gpfs,
    .nonblocking = &strategy_romio,
    .sync = SYNC_BY_ONE,
};
