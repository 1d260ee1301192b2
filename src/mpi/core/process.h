/* The MPI state of one rank. */
#pragma once

#include "event/call.h"
#include "mpi/core/error.h"
#include "rank/rank.h"

/* The ranks of one MPI_COMM_WORLD. A replay may run several jobs on one machine. */
struct job {
    int first_rank, size;
    struct comm_shared *world; /* made at its first use */
};

struct handle_slot {
    void *object;
    int handle; /* or, in a free slot, the index of the next free one */
};

/* What every call reads lies in its first two cache lines. */
struct process {
    _Alignas(CACHE_LINE) struct rank *rank;
    enum { PROCESS_NEW, PROCESS_INITIALIZED, PROCESS_FINALIZED } stage;
    enum call_class call_class;
    const struct call *call; /* the outermost one that it is in, or NULL */
    int error_handle;   /* whose error handler gets an error of this call; a callee may change it */
    bool in_large_form; /* the call that it entered last is a _c form */
    bool polled;        /* this call may be part of a loop that only waits */
    bool sleeping;      /* in a poll, until news or its time is up */
    bool skipping;      /* and that poll stands for several */
    bool has_news;      /* since its last poll began */
    bool leaving;       /* its call takes on no more work, and ends when its core is free */
    sim_time core_free; /* when the library has done what it has taken on for this rank's core */
    sim_time waited_until;
    const struct process_wait *wait;
    struct progress_task *deferred;
    int64_t polls; /* in a row, since it last had news */

    struct handle_slot *handles;
    int handle_count, handle_capacity, free_handle;
    int thread_level;
    int polls_behind; /* that lie before its news: they find nothing, and take no time */
    /* Each is made when the rank first needs it. */
    struct comm *world;
    struct p2p_process *p2p;
    struct rma_process *rma;
    struct io_process *io;
    struct object_process *objects;
    struct comm *self;
    struct request_watch *watch;

    struct job *job;
    struct progress_task **deferred_end;
    sim_time poll_ends;
    int64_t idle_polls; /* in a row, with nothing but polls under way */
    struct poll_repeats {
        int polls;
        int64_t turns, skipped;
    } repeats;                 /* see poll_may_repeat */
    uint64_t cache_generation; /* see sync_invalidate_cache */
};

/* What every rank shares. */
extern struct mpi {
    const struct settings *settings;
    const struct platform *platform;
    const struct coll_rules *rules; /* that choose the algorithms of collectives */
    const char *const *hints;       /* --hint, as NULL-terminated "KEY=VALUE" */
    bool check;                     /* --check */
    bool payload;     /* false in a replay: buffers are only addresses, and must not be touched */
    int abort_status; /* what MPI_Abort was given */
    struct process *processes;
} mpi;

/* Copies the configuration, and makes a process for each rank. */
void mpi_init(const struct mpi *configuration);
void mpi_add_job(int first_rank, int size);

static inline struct process *process_at(int rank_index)
{
    return &mpi.processes[rank_index];
}

static inline struct process *process_current(void)
{
    return process_at(rank_current->place.rank);
}

/* What a blocked rank waits for, for the deadlock report. */
struct process_wait {
    /* Appends a phrase such as "a message from rank 3 with tag 0", and returns the index of a rank
     * that holds this one up, or -1. It runs on the main stack. */
    int (*describe)(const void *subject, GString *text);
    const void *subject;
};

/* rank_block, with the reason. Call it in a loop on a condition. */
void process_block(struct process_wait wait);

/* rank_run_stackless, with the reason for its waits. */
void process_run_stackless(struct process_wait wait, stackless_step *step,
                           const struct prefetch *prefetch, void *subject);

/* Tells a process that something it may be waiting or polling for has happened. */
void process_notify(struct process *process);

/* Counts the running call as waiting for other ranks, up to that time. */
static inline void process_waited_until(struct process *process, sim_time time)
{
    process->waited_until = MAX(process->waited_until, time);
}

/* Spends the time of a poll that found nothing. In a loop that only waits, it may stand for many.
 * process_notify cuts it short. Blocks. */
void process_poll(struct process_wait wait);

/* Its core has work that may lengthen a poll, so the turns of its loop are no longer alike. */
void process_disturb_polls(struct process *process);

/* Whether it is in a call that makes progress, or has finalized and so holds nobody up. */
static inline bool process_makes_progress(const struct process *process)
{
    return (process->call && process->call_class > CALL_CLASS_LOCAL && !process->leaving) ||
           process->stage == PROCESS_FINALIZED;
}

/* Runs `task` when the process makes progress: at once if it does now. Tasks keep their order, and
 * their wait counts as CAUSE_TARGET_PROGRESS. */
void process_on_progress(struct process *process, struct callback task);

/* Gives a rank's core some of the library's work, behind what it has, and returns when that starts.
 * The call that the rank is in, or makes next, does not end before the work does. */
static inline sim_time process_occupy_core(struct process *process, sim_time duration)
{
    sim_time start = MAX(engine_now(), process->core_free);
    process->core_free = MIN(start + duration, TIME_LIMIT);
    return start;
}

/* The same for work of the running rank's own call. Returns the time until it is done. */
static inline sim_time process_queue_work(struct process *process, sim_time duration)
{
    return process_occupy_core(process, duration) - engine_now() + duration;
}

/* The running rank begins and ends a call that is not local. They may block. */
void process_begin_progress(struct process *process);
void process_end_progress(struct process *process);

/* The running rank does something other than wait. */
void process_end_polling(struct process *process);

/* Whether the engine stopped because ranks poll for something that will never come. */
bool process_polls_are_stuck(void);
