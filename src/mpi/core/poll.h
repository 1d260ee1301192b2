/* What replays and other kinds of waiting need of polling. */
#pragma once

#include "mpi/core/process.h"

#define POLL_UNTIL_SUCCESS INT64_MAX

/* For a replay: the running rank begins a turn of that many polls and nothing else, after which
 * come `turns` more. The end of the turn returns how many of those it stood for. */
void poll_may_repeat(int polls, int64_t turns);
int64_t poll_end_turn(void);

/* For a loop that may end by itself, and has polled so often with nothing else under way: warns at
 * last, by the count of all ranks, and ends the run by its own. */
void poll_check_patience(int64_t own_polls, int64_t all_polls);

/* How many polls there have been in loops that may end by themselves. */
uint64_t poll_hopeful_count(void);
