/* ROMIO's generic driver: even or stripe-aligned domains, in rounds of cb_buffer_size. */
#include "mpi/io/plan.h"

static bool plan_romio(const struct plan_input *input, struct plan *plan)
{
    return plan_generic(input, input->hints->striping_unit, plan);
}

const struct strategy strategy_romio = {
    .name = "romio",
    .is_driver = true,
    .library = IO_LIBRARY_ROMIO,
    .hints.obeyed = HINTS(HINTS_OF_SIEVING, HINTS_OF_BUFFERING, HINTS_OF_AGGREGATORS,
                          "ind_wr_buffer_size", "cb_buffer_size", "striping_unit",
                          "romio_min_fdomain_size", "romio_synchronized_flush"),
    .plan = plan_romio,
};
