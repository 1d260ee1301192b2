/* No collective buffering: each rank sieves for itself. */
#include "mpi/io/plan.h"

const struct strategy strategy_independent = {.name = "independent"};
