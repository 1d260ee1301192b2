#include "mpi/rma/poll_loop.h"

#include "event/network.h"
#include "event/rank.h"
#include "mpi/core/describe.h"
#include "mpi/core/poll.h"
#include "mpi/rma/memory.h"
#include "rank/loop.h"

static sim_time work_ends;       /* the latest end of a burst of a rank that does not poll */
static int64_t fruitless_rounds; /* of all ranks, since anything else happened */
static int64_t endless_rounds;   /* the latest of those, in loops that only another rank can end */

static bool is_polling(const struct poll_loop *loop)
{
    return loop->rounds > mpi.settings->rma_poll_after;
}

static void on_burst(const struct burst_event *event, G_GNUC_UNUSED void *context)
{
    struct rma_process *rma = process_at(event->rank)->rma;
    if (rma && is_polling(&rma->poll_loop) && event->duration < TIME_MILLISECOND)
        return;
    work_ends = MAX(work_ends, event->start + event->duration);
    fruitless_rounds = 0;
}

static void on_transfer(const struct transfer_event *event, G_GNUC_UNUSED void *context)
{
    if (event->traffic != TRAFFIC_RMA)
        fruitless_rounds = 0;
}

void poll_loop_init(void)
{
    burst_event_observe(on_burst, NULL);
}

void poll_loop_note_operation(const struct rma_operation *operation)
{
    struct poll_loop *loop = &rma_process()->poll_loop;
    /* Whether a compare-and-swap succeeds depends on data, which a replay does not have. */
    bool reads = operation->bytes_back <= SMALL_BYTES &&
                 (operation->bytes_out == 0 || operation->kind == RMA_COMPARE_AND_SWAP);
    if (!reads || loop->address || loop->target != operation->target) {
        loop->rounds = 0;
        fruitless_rounds = 0;
    }
    if (!is_polling(loop))
        operation->target->last_used = engine_now();
    if (reads) {
        poll_loop_note_synchronisation();
        loop_note(LOOP_READS_WINDOW);
    }
    loop->target = operation->target;
    loop->address = operation->remote.base;
}

void poll_loop_note_synchronisation(void)
{
    process_current()->polled = true;
}

void poll_loop_note_landing(const struct rma_window *target)
{
    if (!target->polls && loops_watched == 0)
        return;
    struct process *process = window_process(target);
    process->has_news = true;
    if (process->sleeping && (target->polls || process->skipping))
        process_notify(process);
}

int poll_loop_describe(const void *target, GString *text)
{
    g_string_append_printf(text, "another rank to change rank %d's window",
                           describe_rank(((const struct rma_window *)target)->place.rank));
    return -1;
}

static void count_fruitless_round(struct poll_loop *loop)
{
    static uint64_t hopeful_polls;
    static bool follows_transfers;
    if (!follows_transfers)
        transfer_event_observe(on_transfer, NULL);
    follows_transfers = true;
    fruitless_rounds++;
    loop->fruitless = MIN(loop->fruitless + 1, fruitless_rounds);
    bool endless = loop_is_endless(), hopeless = endless && hopeful_polls == poll_hopeful_count();
    hopeful_polls = poll_hopeful_count();
    endless_rounds = hopeless ? MIN(endless_rounds + 1, fruitless_rounds) : 0;
    if (!endless)
        poll_check_patience(loop->fruitless, fruitless_rounds);
    if (endless_rounds > mpi.settings->mpi_poll_limit)
        for (;;)
            process_block((struct process_wait){poll_loop_describe, loop->target});
}

/* A rank that pauses does not compete for its target, so it waits until others leave that alone. */
static sim_time longest_pause(const struct poll_loop *loop)
{
    enum { PART = 1024 };
    sim_time now = engine_now();
    if (!is_polling(loop) || work_ends <= now)
        return 0;
    return MIN(work_ends - now, (now - (loop->target ? loop->target->last_used : 0)) / PART);
}

static void pause_or_give_up(struct poll_loop *loop)
{
    sim_time pause = loop_step(LOOP_READS_WINDOW, engine_now(), longest_pause(loop)).duration;
    if (pause > 0) {
        rank_delay(pause, CAUSE_SOFTWARE);
        skip_event_emit(&(struct skip_event){rank_current->place.rank, pause, 0, 0});
    } else if (is_polling(loop) && work_ends <= engine_now()) {
        count_fruitless_round(loop);
    }
}

void poll_loop_end_round(struct rma_window *window, int target)
{
    struct poll_loop *loop = &rma_process()->poll_loop;
    bool other_target = target != ALL_TARGETS && loop->target != window_member(window, target);
    /* A round may flush, and then unlock with nothing more to do. */
    bool other_address = loop->address && loop->address != loop->last_address;
    if (other_target || other_address || !loop->target || loop->target->shared != window->shared)
        loop->rounds = 0;
    if (loop->rounds++ == 0)
        process_end_polling(process_current());
    poll_loop_note_synchronisation();
    if (target != ALL_TARGETS)
        loop->target = window_member(window, target);
    if (loop->address)
        loop->last_address = loop->address;
    loop->address = NULL;
    pause_or_give_up(loop);
}
