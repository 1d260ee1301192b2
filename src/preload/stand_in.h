/* Keeps an MPI program in step with the clock of the script that started it. */
#pragma once

#include "base/simtime.h"

struct script_place {
    sim_time start;         /* on that clock, or -1 if there is none */
    volatile sim_time *end; /* for the simulation to fill in, or NULL */
};

/* If there is such a clock, it returns in a child, which is to run the simulation. This process
 * stands in for that, and ends as it did, once the clock has reached its end. */
struct script_place stand_in_begin(void);
