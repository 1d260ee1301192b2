/* What replays and other kinds of waiting need of polling. */
#pragma once

#include "mpi/core/process.h"

#define POLL_UNTIL_SUCCESS INT64_MAX

/* For a replay: the running rank begins a turn of that many polls and nothing else, after which
 * come `turns` more. The end of the turn returns how many of those it stood for. */
void poll_may_repeat(int polls, int64_t turns);
int64_t poll_end_turn(void);

/* Counts a round of a loop that polls with real operations, and returns whether such loops are
 * stuck. `other_deeds` must grow whenever anything else happens. May warn, or end the run. */
bool poll_count_round(int64_t *own_rounds, uint64_t other_deeds);
