#include "mpi/rma/idle.h"

#include "event/network.h"
#include "event/rank.h"
#include "mpi/core/describe.h"
#include "mpi/rma/memory.h"

/* A pause is this part of the time spent polling, which bounds how late the loop ends. */
enum { FRACTION = 1024 };

static sim_time work_ends;       /* the latest end of a burst of a rank that does not poll */
static int64_t fruitless_rounds; /* of all ranks, since anything else happened */

static bool is_polling(const struct idling *idling)
{
    return idling->rounds > mpi.settings->rma_poll_after;
}

static void on_burst(const struct burst_event *event, G_GNUC_UNUSED void *context)
{
    struct rma_process *rma = process_at(event->rank)->rma;
    if (rma)
        rma->idling.computed += event->duration;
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

void idle_note_operation(const struct operation *operation)
{
    struct idling *idling = &rma_process()->idling;
    /* Whether a compare-and-swap succeeds depends on data, which a replay does not have. */
    bool reads = operation->bytes_back <= SMALL_BYTES &&
                 (operation->bytes_out == 0 || operation->kind == RMA_COMPARE_AND_SWAP);
    if (!reads || idling->address || idling->target != operation->target) {
        idling->rounds = 0;
        fruitless_rounds = 0;
    }
    idling->target = operation->target;
    idling->address = operation->remote.base;
}

int idle_describe(const void *target, GString *text)
{
    g_string_append_printf(text, "another rank to change rank %d's window",
                           describe_rank(((const struct window *)target)->place.rank));
    return -1;
}

static void pause_or_give_up(const struct idling *idling)
{
    static bool follows_transfers;
    if (!follows_transfers)
        transfer_event_observe(on_transfer, NULL);
    follows_transfers = true;
    sim_time now = engine_now();
    if (work_ends > now) {
        rank_delay(MIN((now - idling->since) / FRACTION, work_ends - now), CAUSE_SOFTWARE);
        return;
    }
    fruitless_rounds++;
    if (fruitless_rounds > mpi.settings->mpi_poll_limit)
        for (;;)
            process_block((struct process_wait){idle_describe, idling->target});
}

void idle_end_round(struct window *window, int target)
{
    struct idling *idling = &rma_process()->idling;
    bool other_target = target != ALL_TARGETS && idling->target != window_member(window, target);
    /* A round may flush, and then unlock with nothing more to do. */
    bool other_address = idling->address && idling->address != idling->last_address;
    if (other_target || other_address || !idling->target ||
        idling->target->shared != window->shared)
        idling->rounds = 0;
    if (idling->rounds++ == 0) {
        idling->since = engine_now();
        idling->computed = 0;
    }
    if (target != ALL_TARGETS)
        idling->target = window_member(window, target);
    if (idling->address)
        idling->last_address = idling->address;
    idling->address = NULL;
    if (is_polling(idling) && 2 * idling->computed < engine_now() - idling->since)
        pause_or_give_up(idling);
}
