/* Ranks compute side by side. A rank that enters its program offers the baton, and home takes it if
 * the rank stays away for long and a core is free. That rank is then aside. Its next call comes at
 * a simulated time that is not known yet, so the engine goes only a little past its start. */
#pragma once

#include "rank/rank.h"

/* Only if computing is measured, and there are several cores and ranks. */
extern bool aside_is_on;
void aside_init(void);

/* The running rank is about to enter its program. If that sets aside_is_offered, it must withdraw
 * before it touches the simulator again, which blocks if the baton was taken. */
void aside_offer(void);
extern bool aside_is_offered;
void aside_withdraw(void);

/* For home, while it lacks the baton: the nanoseconds between its looks, or 0, and one look. */
int64_t aside_pause(void);
void aside_consider(void);

/* See struct engine_driver. */
bool aside_holds_back(sim_time next);
