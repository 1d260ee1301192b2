/* The simulated lives of a rank's child processes. Each takes its steps one after the other, beside
 * its rank and on the rank's node. No data is involved, so a replay plays them as a live run does.
 *
 * A rank numbers its descendants from 1. Number 0 is the rank itself, whose only steps are its
 * POSIX_CUEs. Each child begins with a POSIX_FOLLOW, which waits for a step of another. */
#pragma once

#include "event/posix.h"
#include "event/rank.h"
#include "rank/rank.h"

struct offspring_step {
    struct burst_event burst; /* if its duration is above 0; else the call */
    struct posix_call call;   /* its paths are interned */
};

struct offspring {
    struct rank *rank;
    int number;
    site_id site;  /* of the call that started it, or its ancestor */
    GArray *steps; /* all that it has been given */
    int64_t done;
    sim_time idle_since; /* if it has no step left */
    void *owner;         /* for the driver */

    /* The rest is private. */
    enum offspring_state {
        OFFSPRING_IDLE,
        OFFSPRING_WORKS,
        OFFSPRING_SLEEPS,
        OFFSPRING_FOLLOWS
    } state;
    struct wait_list followers;
};

/* Makes the rank's next. */
struct offspring *offspring_new(struct rank *rank, site_id site);

/* The highest number so far. */
int offspring_count(const struct rank *rank);

/* NULL if there is none yet. */
struct offspring *offspring_find(struct rank *rank, int number);

/* It takes the step after those that it has, and at once if it has none left. */
void offspring_add(struct offspring *child, struct offspring_step step);

/* If it has no step left, the time since its last becomes one: a sleep that is over. */
void offspring_count_idle_time(struct offspring *child);

/* The call that waits until the child has taken so many steps. */
struct posix_call offspring_follow_call(const struct offspring *child, int64_t steps);

/* If the child sleeps or is yet to, it makes that POSIX_FOLLOW instead. Returns whether. */
bool offspring_cut_sleep(struct offspring *child, struct posix_call follow);

/* Starts a rank's POSIX_CUE or POSIX_FOLLOW. `done` may run at once. */
void offspring_start(struct rank *rank, const struct posix_call *call, struct callback done);

/* For how long so far any of the rank's children has been in a file call. */
sim_time offspring_time_on_files(const struct rank *rank);

/* Has `driver` called as a child ends the last step that it has, before that counts as done. */
void offspring_set_driver(void (*driver)(struct offspring *child));

/* Whether the ranks have all ended, or any event is pending but the ends of children's sleeps. */
bool offspring_have_company(void);

/* For when the last rank has ended. From now on no child wakes from a sleep. `note` is called after
 * each step, with whether that may have left data to write out. */
void offspring_outlive_ranks(void (*note)(bool wrote));

/* Whether any child is in a file call, or computes. */
bool offspring_are_working(void);
