/* Between the files of this layer. */
#pragma once

#include "base/range.h"
#include "event/rank.h"
#include "rank/runtime.h"

bool compute_init(const struct settings *settings, GError **error);

/* Ends the run unless this is the main thread: no other can block. */
void compute_check_thread(void);

/* Fetches the start of a rank's parked globals. */
void image_fetch(const struct rank *rank);

/* The globals that are in place, part by part. Empty past the last. */
struct range image_part(size_t index);

/* False in a replay. */
bool ranks_run_programs(void);

/* Whether there are programs, and their computing is measured. */
bool compute_is_measured(void);

bool compute_has_threads(void);

/* Leaves out the real time since the running rank entered its program. For a signal's handler. */
void compute_restart_stretch(void);

/* While this is not 0, loop_enter_program is the last thing before a rank enters its program. */
extern int loops_proving;
void loop_enter_program(void);

/* The time that the running rank's program sees. */
sim_time loop_clock_reading(sim_time now);

/* The running rank computes or sleeps, by `spend`, which blocks. */
void loop_work(struct burst_event burst, void (*spend)(struct burst_event burst));

/* What rank_call_site last found. */
site_id caller_last_site(void);

void rank_spend_on_files(void);
void rank_give_notices(void);
