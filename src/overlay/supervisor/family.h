/* The descendants of a watched process, and the log of their deeds. See deeds.h. */
#pragma once

#include "base/simtime.h"
#include "overlay/deeds.h"
#include "overlay/supervisor/tracee.h"

#include <signal.h>

struct brood {
    GQueue members; /* as struct tracee_process */
    GByteArray *log;
};

struct family {
    pid_t id; /* of the watched process */
    struct deed_terms terms;
    int requests, replies;       /* our ends of the pipes */
    struct deed_request request; /* the last */
    int64_t asked;               /* when, in real microseconds, if it has no reply yet; or 0 */
    GHashTable *broods;
    char *mounts;
    size_t mounts_size;
    struct stat streams[3];
    bool has_used_network, has_let_one_go;
    bool has_ended;
    int64_t ended; /* in real microseconds */
};

struct relative {
    struct family *family;
    struct brood *brood; /* NULL for the watched process */
    GList in_brood;
    bool has_news;    /* deeds for which it is yet to be held */
    bool blocks_rank; /* until it runs a program, so it cannot be held */
    struct processor_time {
        int64_t user, all;
    } used;
    struct effort {
        int64_t own, all; /* as effort.h has it, and as the kernel does */
    } unlogged;
    int64_t in_call; /* the part of its own that is void if the present call is one on a file */
    struct slice {
        int64_t asked, began; /* its processor time when first seen running, for that request */
    } slice;
    GArray *unreaped; /* the ids of its children */

    /* See time_calls.h: */
    sim_time lead;       /* of its clock, by reads that have not been logged */
    int64_t clock_reads; /* since its last deed */
    GSList *timers;
    struct {
        sim_time alarm;
        enum deed_outside outside;
    } reported;

    /* In a script: */
    int64_t began;   /* when it ran its program, or -1 until it is next released */
    bool is_excused; /* what it computes is for our library */
    bool restarts;   /* that program, so it has begun already */
    struct chronicle *chronicle;
    struct stand_in {
        bool is_one;
        pid_t simulation;
        int64_t until;
        bool is_blocked;               /* the simulation was, at the last report */
        int64_t switches, still_since; /* of that, off the processor; and in real microseconds */
    } stand_in;
};

/* From now on the process's children are watched on the terms in its descriptor `terms`. Returns an
 * errno. */
int family_watch(struct tracee_process *process, int terms);

/* All that are being watched, as struct family. */
const GList *family_list(void);

/* Its children run freely from now on. */
void family_end(struct family *family);

/* The processes that have outlived theirs. */
const GList *family_orphans(void);

/* The time of the last request. From the end on, it follows real time. */
sim_time family_now(const struct family *family);

struct brood *family_brood(struct family *family, int number);

void family_note_birth(struct tracee_process *process, const struct tracee_process *parent);
void family_note_exec(const struct tracee_process *process);

void family_note_end(struct tracee_process *process, const siginfo_t *how);

/* The process has come back from a wait for children. */
void family_note_wait(const struct tracee_process *process);

/* Whether the process descends from a watched one that is still running. */
bool family_includes(const struct tracee_process *process);

/* The same, for a script. */
bool family_scripts(const struct tracee_process *process);

/* Whether two paths are on different modelled file systems. Either may be NULL. */
bool family_finds_apart(const struct tracee_process *process, const char *path, const char *other);

/* Whether the file is where the watched process's own standard streams go. */
bool family_shares_stream(const struct tracee_process *process, const struct stat *file);

/* Logs a deed, after the computing that led to it. The paths may be NULL. */
void family_add(const struct tracee_process *process, struct deed deed, const char *path,
                const char *new_path);
void family_add_computing(const struct tracee_process *process);

/* Logs what is no reason to hold the process. */
void family_remark(const struct tracee_process *process, struct deed deed);
