/* ROMIO's generic driver: even or stripe-aligned domains, in rounds of cb_buffer_size. */
#include "mpi/io/plan.h"

static bool plan_romio(const struct plan_input *input, struct plan *plan)
{
    return plan_generic(input, input->hints->striping_unit, plan);
}

const struct strategy strategy_romio = {.name = "romio", .plan = plan_romio};
