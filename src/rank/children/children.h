/* The ranks' child processes. Each is held after a deed until its simulated life has spent the time
 * of that. Unless it says otherwise, call these in the simulator, for the running rank. */
#pragma once

#include "event/posix.h"
#include "overlay/deeds.h"
#include "rank/rank.h"

#include <signal.h>
#include <sys/types.h>

/* How ranks wait for their children, and hear of them. */
struct children_parents {
    bool (*is_waiting)(const struct rank *rank);
    bool (*any_is_waiting)(void);
    /* A child has taken the step for which a replay waits by making the call `cause`. */
    void (*tell)(struct rank *rank, struct posix_call cause, bool more_will_come);
    /* For a rank's own children: */
    void (*note_birth)(void);
    void (*note_end)(struct rank *rank, siginfo_t info);
};
void children_set_parents(const struct children_parents *given);

/* The rank is about to start one. Call children_catch_up when it has. */
void children_expect(enum deed_request_kind how, site_id site);

/* Its one child is a script that another process starts; see supervision.h. */
void children_take_script(void);

/* The MPI programs of that script. Each is held until the clock reaches what it has reported, and
 * until the rank then releases it. */
struct children_program {
    pid_t id; /* of its stand-in */
    sim_time until;
    bool is_due;
    bool is_blocked; /* by something outside it, so the clock goes on without it */
};
GArray *children_programs(void);

/* When the first is due, or TIME_NEVER. */
sim_time children_next_program(void);

/* Releases that one, and waits in real time for its next report. */
void children_release_program(void);

/* None of them is released any more. */
void children_dismiss(const struct rank *rank);

/* The id of the one that it has started last, or 0. */
pid_t children_youngest(void);

/* Whether any rank, or this one, has a descendant that lives. Call these anywhere. */
bool children_exist(void);
bool children_of(const struct rank *rank);

/* Whether simulated time is passing for one of them, so that more will come of it. Their sleeps and
 * timeouts do not count while one may wait for something that comes in real time. */
bool children_are_busy(const struct rank *rank);

/* Whether one sleeps, or has a timer or a timeout. */
bool children_wait_for_time(const struct rank *rank);

/* Takes in what the rank's have done, perhaps because of what the rank has just done. Returns
 * whether that is anything. None of these blocks. */
bool children_catch_up(void);

/* The same for those of other ranks. */
bool children_of_others_catch_up(void);

/* Lets those go on that were set aside, as they only computed. Returns whether there were any. */
bool children_resume_set_aside(void);

/* For a rank that waits for them and cannot block: they go on before their time. */
void children_run_ahead(void);

/* The ids of those that the rank has started and not reaped; the ones that have ended come first.
 * NULL if it never had any. */
const GQueue *children_unreaped(const struct rank *rank);
bool children_are_unreaped(void); /* by any rank */

/* The rank has reaped it. Returns the call that waits for its end. */
struct posix_call children_forget(pid_t id);
