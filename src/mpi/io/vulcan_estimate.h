/* How many aggregators Open MPI's MPI-IO takes when nobody tells it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `piece` is the mean contiguous piece of the ranks' filetypes, and `whole` says that each filetype
 * is one piece. */
int vulcan_estimate(int ranks, int64_t piece, bool whole, int64_t buffer);
