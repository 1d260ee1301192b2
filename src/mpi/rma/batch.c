#include "mpi/rma/batch.h"

#include "mpi/rma/check_hooks.h"
#include "mpi/rma/operation.h"
#include "mpi/rma/prefetch.h"

static int next_target(const struct batch *batch)
{
    return batch->targets ? batch->targets[batch->sent] : batch->sent;
}

static struct rma_operation *next_message(struct rma_window *window)
{
    struct batch *batch = &window->batch;
    int target = next_target(batch);
    batch->sent++;
    struct rma_operation *message = operation_new(batch->kind, window, target);
    message->needs_lock = batch->kind == RMA_LOCK ? NEEDS_LOCK_OF_ALL : NEEDS_NO_LOCK;
    if (mpi.check && batch->kind == RMA_UNLOCK)
        check_on_unlock(window, message->target, false);
    return message;
}

static sim_time send_messages(void *arg)
{
    struct rma_window *window = arg;
    const struct batch *batch = &window->batch;
    int most = (int)MIN(mpi.settings->rma_lock_batch - 1, INT_MAX);
    for (;;) {
        if (window->planned)
            operation_start(window->planned);
        if (window->pending > most) {
            window->wake_at = most;
            window->next_target = batch->sent < batch->count ? next_target(batch) : 0;
            return STACKLESS_BLOCKS;
        }
        window->wake_at = -1;
        if (batch->sent == batch->count)
            return STACKLESS_DONE;
        sim_time time = operation_plan(next_message(window));
        if (time > 0)
            return process_queue_work(window_process(window), time);
    }
}

static void send_batch(struct rma_window *window, struct batch batch)
{
    window->batch = batch;
    process_run_stackless((struct process_wait){operations_describe, window}, send_messages,
                          &window_resumed, window);
    window->batch = (struct batch){0};
    operations_drain(window, 0);
}

void batch_message_everyone(struct rma_window *window, enum rma_kind kind)
{
    send_batch(window, (struct batch){.count = window->shared->size, .kind = kind});
}

void batch_unlock_peers(struct rma_window *window)
{
    struct peers *peers = &window->peers;
    int count = 0;
    for (int i = 0; i < peers->capacity; i++)
        count += peers->slots[i].lock == PEER_LOCKED;
    /* The table changes while the rank waits, as notices arrive, so the targets are listed first.
     * Ranks start at different targets, as their tables are in one order. */
    g_autofree int *targets = g_new(int, (size_t)count);
    int place = count - window->rank % MAX(count, 1);
    for (int i = 0; i < peers->capacity; i++)
        if (peers->slots[i].lock == PEER_LOCKED) {
            place = place == count ? 0 : place;
            targets[place++] = peers->slots[i].key - 1;
        }
    for (int i = 0; i < count; i++)
        peers_forget_lock(peers, targets[i]);
    send_batch(window, (struct batch){.targets = targets, .count = count, .kind = RMA_UNLOCK});
}
