#include "mpi/rma/idle.h"

#include "event/network.h"
#include "event/rank.h"
#include "mpi/core/describe.h"
#include "mpi/core/poll.h"
#include "mpi/rma/memory.h"
#include "rank/loop.h"

static sim_time work_ends;       /* the latest end of a burst of a rank that does not poll */
static int64_t fruitless_rounds; /* of all ranks, since anything else happened */
static int64_t endless_rounds;   /* the latest of those, in loops that only another rank can end */

static bool is_polling(const struct idling *idling)
{
    return idling->rounds > mpi.settings->rma_poll_after;
}

static void on_burst(const struct burst_event *event, G_GNUC_UNUSED void *context)
{
    struct rma_process *rma = process_at(event->rank)->rma;
    if (rma && is_polling(&rma->idling) && event->duration < TIME_MILLISECOND)
        return;
    work_ends = MAX(work_ends, event->start + event->duration);
    fruitless_rounds = 0;
}

static void on_transfer(const struct transfer_event *event, G_GNUC_UNUSED void *context)
{
    if (event->traffic != TRAFFIC_RMA)
        fruitless_rounds = 0;
}

void idle_init(void)
{
    burst_event_observe(on_burst, NULL);
}

void idle_note_operation(const struct rma_operation *operation)
{
    struct idling *idling = &rma_process()->idling;
    /* Whether a compare-and-swap succeeds depends on data, which a replay does not have. */
    bool reads = operation->bytes_back <= SMALL_BYTES &&
                 (operation->bytes_out == 0 || operation->kind == RMA_COMPARE_AND_SWAP);
    if (!reads || idling->address || idling->target != operation->target) {
        idling->rounds = 0;
        fruitless_rounds = 0;
    }
    if (!is_polling(idling))
        operation->target->last_used = engine_now();
    if (reads) {
        idle_note_synchronisation();
        loop_note(LOOP_READS_WINDOW);
    }
    idling->target = operation->target;
    idling->address = operation->remote.base;
}

void idle_note_synchronisation(void)
{
    process_current()->polled = true;
}

void idle_note_landing(const struct rma_window *target)
{
    if (!target->polls && loops_watched == 0)
        return;
    struct process *process = window_process(target);
    process->has_news = true;
    if (process->sleeping && (target->polls || process->skipping))
        process_notify(process);
}

int idle_describe(const void *target, GString *text)
{
    g_string_append_printf(text, "another rank to change rank %d's window",
                           describe_rank(((const struct rma_window *)target)->place.rank));
    return -1;
}

static void count_fruitless_round(struct idling *idling)
{
    static uint64_t hopeful_polls;
    static bool follows_transfers;
    if (!follows_transfers)
        transfer_event_observe(on_transfer, NULL);
    follows_transfers = true;
    fruitless_rounds++;
    idling->fruitless = MIN(idling->fruitless + 1, fruitless_rounds);
    bool endless = loop_is_endless(), hopeless = endless && hopeful_polls == poll_hopeful_count();
    hopeful_polls = poll_hopeful_count();
    endless_rounds = hopeless ? MIN(endless_rounds + 1, fruitless_rounds) : 0;
    if (!endless)
        poll_check_patience(idling->fruitless, fruitless_rounds);
    if (endless_rounds > mpi.settings->mpi_poll_limit)
        for (;;)
            process_block((struct process_wait){idle_describe, idling->target});
}

/* A rank that pauses does not compete for its target, so it waits until others leave that alone. */
static sim_time longest_pause(const struct idling *idling)
{
    enum { PART = 1024 };
    sim_time now = engine_now();
    if (!is_polling(idling) || work_ends <= now)
        return 0;
    return MIN(work_ends - now, (now - (idling->target ? idling->target->last_used : 0)) / PART);
}

static void pause_or_give_up(struct idling *idling)
{
    sim_time pause = loop_step(LOOP_READS_WINDOW, engine_now(), longest_pause(idling)).duration;
    if (pause > 0) {
        rank_delay(pause, CAUSE_SOFTWARE);
        skip_event_emit(&(struct skip_event){rank_current->place.rank, pause, 0, 0});
    } else if (is_polling(idling) && work_ends <= engine_now()) {
        count_fruitless_round(idling);
    }
}

void idle_end_round(struct rma_window *window, int target)
{
    struct idling *idling = &rma_process()->idling;
    bool other_target = target != ALL_TARGETS && idling->target != window_member(window, target);
    /* A round may flush, and then unlock with nothing more to do. */
    bool other_address = idling->address && idling->address != idling->last_address;
    if (other_target || other_address || !idling->target ||
        idling->target->shared != window->shared)
        idling->rounds = 0;
    if (idling->rounds++ == 0)
        process_end_polling(process_current());
    idle_note_synchronisation();
    if (target != ALL_TARGETS)
        idling->target = window_member(window, target);
    if (idling->address)
        idling->last_address = idling->address;
    idling->address = NULL;
    pause_or_give_up(idling);
}
