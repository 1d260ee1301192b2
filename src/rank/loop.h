/* Loops that only wait. A rank that polls would turn simulated waiting into real work, so turns of
 * its loop are skipped, but only once a turn has been seen to leave the program as it found it.
 * Such a loop can end only by something from outside. A loop that works, or counts, is played in
 * full. */
#pragma once

#include "rank/backoff.h"
#include "rank/rank.h"

/* What a loop may do in each turn. Its turns are counted in the last of these that it does. */
enum loop_step { LOOP_READS_CLOCK, LOOP_YIELDS, LOOP_POLLS, LOOP_READS_WINDOW };

/* Whole turns that may pass with nothing done. */
struct loop_skip {
    sim_time duration;
    int64_t steps, steps_in_turn;
};

/* As many turns as fit in a pause, and none with mpi.skip_waits=off. */
struct loop_skip loop_skip_within(sim_time pause, sim_time turn, int64_t steps_in_turn);

/* No turn is skipped before this many steps. */
enum { LOOP_FIRST_TRIAL = 512 };

extern const struct backoff loop_reading_window;

/* The running rank takes a step at the time `now`. The caller must let the skip pass, which is at
 * most `longest`, or end the loop. */
struct loop_skip loop_step(enum loop_step step, sim_time now, sim_time longest);

/* The running rank's loop also does this, at a point that is no step. */
void loop_note(enum loop_step step);

/* What the running rank polls for may have come. */
void loop_take_news(void);

void loop_forget(struct rank *rank);

/* The running rank has done something other than wait. */
static inline void loop_end(void)
{
    rank_current->loop_steps = 0;
    if (G_UNLIKELY(rank_current->loop))
        loop_forget(rank_current);
}

/* Whether the running rank's loop has been seen to do nothing but wait. */
bool loop_only_waits(void);

/* Whether only another rank can end the running rank's loop. */
bool loop_is_endless(void);

/* How many ranks are in a loop that is being watched. */
extern int loops_watched;

/* How many of those are held up by a short stretch of computing, as the host's noise does to any
 * loop now and then. */
extern struct loop_hiccups {
    uint64_t all, endless;
} loop_hiccups;

/* What all ranks have computed and slept, but for short stretches of those that poll a window. */
extern struct loop_bursts {
    uint64_t count;
    sim_time last_end;
} loop_bursts;
