/* Between the files of this layer. */
#pragma once

#include "base/range.h"
#include "event/rank.h"
#include "rank/runtime.h"

bool compute_init(const struct settings *settings, GError **error);

/* The calling thread is the main one of a rank's process. */
void compute_join(void);

/* Ends the run unless this is the main thread: no other can block. */
void compute_check_thread(void);

/* Fetches the start of a rank's parked globals. */
void image_fetch(const struct rank *rank);

/* The globals that are in place, part by part. Empty past the last. */
struct range image_part(size_t index);

/* Runs the rank's fiber until it yields, in the process that this is. */
void rank_resume(struct rank *rank);

const struct rank_runtime *ranks_runtime(void);

/* False in a replay. */
bool ranks_run_programs(void);

/* Whether there are programs, and their computing is measured. */
bool compute_is_measured(void);

bool compute_has_threads(void);

/* The clock has moved on since then while the running rank computed. That counts towards it. */
void compute_prepay(sim_time since);

/* Leaves out the real time since the running rank entered its program. For a signal's handler. */
void compute_restart_stretch(void);

/* While this is not 0, loop_enter_program is the last thing before a rank enters its program. */
extern int loops_proving;
void loop_enter_program(void);

/* The time that the running rank's program sees. */
sim_time loop_clock_reading(sim_time now);

/* The running rank computes or sleeps, by `spend`, which blocks. */
void loop_work(struct burst_event burst, void (*spend)(struct burst_event burst));

void rank_spend_on_files(void);
void rank_give_notices(void);
