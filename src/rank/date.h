/* The calendar of the ranks and their children. */
#pragma once

#include <time.h>

/* What it shows at time 0. Call it in the simulator. */
time_t ranks_date(void);
