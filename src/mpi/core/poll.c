/* Polling. A poll costs mpi.poll_time. After many in a row, one poll stands for several: it lasts a
 * fraction of the time spent polling so far, unless news ends it. A loop that waits for an event
 * therefore ends on time, and one that waits for the clock is late by that fraction at most. */
#include "mpi/core/process.h"

enum { EXACT_POLLS = 64, FRACTION = 128 };
#define LONGEST_POLL (10 * TIME_MILLISECOND)

static uint64_t poll_events; /* how many of the pending events are the ends of polls */
static int64_t idle_polls;   /* since anything but polling was under way */
static bool stuck;

static void end_poll(void *arg)
{
    struct process *process = arg;
    poll_events--;
    if (process->poll_ends == engine_now())
        process_notify(process);
}

/* While only polls are under way nothing can be waited for, so they keep their true length for as
 * long as a bounded loop might run. */
static sim_time poll_length(const struct process *process, bool idle)
{
    sim_time exact = MAX(mpi.settings->mpi_poll_time, TIME_NANOSECOND);
    if (process->polls <= EXACT_POLLS || (idle && idle_polls < mpi.settings->mpi_poll_limit / 2))
        return exact;
    return MAX(exact, MIN(process->polling_time / FRACTION, LONGEST_POLL));
}

void process_poll(struct process_wait wait)
{
    struct process *process = process_current();
    /* A loop that computes between its polls is working, not waiting. */
    if (engine_now() - process->poll_ends > mpi.settings->mpi_poll_time)
        process->polls = 0;
    if (process->polls++ == 0) {
        process->polling_time = 0;
        idle_polls = 0;
    }
    bool idle = engine.events_pending == poll_events;
    idle_polls = idle ? idle_polls + 1 : 0;
    if (idle_polls > mpi.settings->mpi_poll_limit) {
        stuck = true;
        engine_stop();
    }

    sim_time start = engine_now();
    process->poll_ends = start + poll_length(process, idle);
    process->polled = process->sleeping = true;
    poll_events++;
    engine_at(process->poll_ends, CAUSE_SOFTWARE, CALLBACK(end_poll, process));
    while (process->sleeping)
        process_block(wait);
    process->poll_ends = engine_now();
    process->polling_time += engine_now() - start;
}

bool process_polls_are_stuck(void)
{
    return stuck;
}
