/* No collective buffering: each rank sieves for itself. */
#include "mpi/io/plan.h"

const struct strategy strategy_independent = {
    .name = "independent",
    .hints.obeyed = HINTS(HINTS_OF_SIEVING, "ind_wr_buffer_size", "romio_synchronized_flush"),
};
