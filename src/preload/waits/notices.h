/* Signals and other news that reach a rank at a simulated time. They are given as it next enters
 * its program. Ranks share the thread, so each one's mask and pending notices leave with it. */
#pragma once

#include "rank/rank.h"

#include <signal.h>

/* These may be called from events. Follow them with vigil_tell. `work` runs as the program. */
void notices_post_signal(struct rank *rank, siginfo_t info);
void notices_post_work(struct rank *rank, struct callback work);

/* Counts what is on its way to the rank, with +1 or -1. */
void notices_expect(struct rank *rank, int change);
bool notices_are_expected(const struct rank *rank);
bool notices_are_expected_by_any(void);

/* Counts the rank's timers that are set. They may well never ring. */
void notices_count_timer(struct rank *rank, int change);
bool notices_await_timer(const struct rank *rank);

/* Whether the signal is known to end the rank, wherever it is. */
bool notices_would_kill(const struct rank *rank, int number);

/* Whether any has been posted since the rank was last in its program. */
bool notices_are_fresh(const struct rank *rank);

uint64_t notices_given(const struct rank *rank);

/* How many handlers notices have run for the running rank, or how many without SA_RESTART. */
uint64_t notices_interruptions(bool despite_restart);

/* Whether the signal would do anything if it were not blocked. */
bool notices_is_heeded(int number);

/* The running rank has set its mask of signals. */
void notices_note_mask(void);

/* For rank_runtime. */
void notices_give(void);
void notices_resume(void);
void notices_suspend(void);
