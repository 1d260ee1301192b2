/* What is known of one rank's descendants. Their deeds become steps of their simulated lives here,
 * and children.c decides when each may go on. */
#pragma once

#include "rank/children/child_files.h"
#include "rank/children/children.h"

enum {
    NANOSECONDS = 1000000000,
    /* Of processor time with nothing else done, after which a child may be one that never ends. */
    PATIENCE_SECONDS = 3,
};

struct child {
    pid_t id;
    struct offspring *life;
    struct offspring *alarm; /* a second life, which sleeps until its next timer or timeout */
    struct brood *brood;
    struct child_files files;
    bool is_asleep, has_alarm;
    enum deed_outside outside;
    bool is_ranks_own, is_held, is_set_aside, has_ended, follows_cause;
    int64_t only_computed; /* in nanoseconds, since its last other step */
    int64_t free_work;     /* how much more it may compute for nothing, in nanoseconds */
    bool is_program;       /* an MPI program of a script */
    sim_time until;        /* that it has reported */
    struct engine_mark reported;
    bool is_marked;
    uint64_t turn; /* of its last release */
};

struct brood {
    struct rank *rank;
    GPtrArray *living; /* by number */
    GHashTable *by_id; /* those that live, or have not been reaped */
    GQueue unreaped;
    site_id site; /* of the last start */
    pid_t youngest;
    bool is_script, is_dismissed;
};

/* The step that has set things going: that of a child which has been released, or a cue of the
 * rank's. `leader` is NULL if it was another rank's doing. */
struct impulse {
    const struct offspring *leader;
    bool is_followed, has_effect;
};

extern struct all_broods {
    const struct children_parents *parents;
    int living, unreaped;
} all_broods;

/* Lets the process `released` go on, unless that is 0. Waits in real time until the brood is at
 * rest, and takes in its deeds. */
void brood_listen(struct brood *brood, pid_t released, struct impulse *cause);

struct child *brood_find(const struct brood *brood, pid_t id);

/* Whether one sleeps, or has a timer or a timeout. `brood` may be NULL. */
bool brood_waits_for_time(const struct brood *brood);

/* The calls that wait for the impulse, and for all the steps that a child has been given. */
struct posix_call impulse_follow(struct impulse *cause);
struct posix_call child_follow_to_last_step(const struct child *child);
