/* A job of several programs. The first is the one that runs at home. A rank of another runs that
 * program's file, in which this library then joins the run. */
#pragma once

#include "base/error.h"
#include "rank/rank.h"

/* How many ranks the other programs have, by LAUNCH_OTHERS. */
int programs_count_other_ranks(void);

/* Takes note of them, and of the environment that they need. Their ranks come last. */
void programs_note_others(void);

/* 0 for the first. */
uint16_t programs_number_of(const struct rank *rank);

/* In a rank's new process. It returns only if the rank is of the first program. */
void programs_become_own(const struct rank *rank);

/* At the start of a program: the rank that it is in a run under way, or NULL. */
struct rank *programs_join(void);
