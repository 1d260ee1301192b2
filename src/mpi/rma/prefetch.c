#include "mpi/rma/prefetch.h"

#include "mpi/rma/operation.h"

enum { ORIGIN_BYTES = offsetof(struct rma_window, planned) };
enum { RESUMED_BYTES = offsetof(struct rma_window, lock_queue) };

static void fetch_windows(const void *arg)
{
    const struct rma_operation *operation = arg;
    fetch_line(operation->target);
    fetch_bytes(operation->origin, ORIGIN_BYTES);
}

static void fetch_peer(const void *arg)
{
    const struct rma_operation *operation = arg;
    if (operation->turn != TURN_ANY || operation->needs_lock)
        fetch_line(peers_home(&operation->origin->peers, operation->target->rank));
    if (operation->kind == RMA_PUT || operation->kind == RMA_GET)
        fetch_bytes(&operation->newer, sizeof *operation - offsetof(struct rma_operation, newer));
}

const struct prefetch operation_at_target = {CACHE_LINE, fetch_windows, fetch_peer};

static void fetch_remote(const void *arg)
{
    const struct rma_operation *operation = arg;
    fetch_line(operation->target);
    fetch_line(operation->origin);
    if (mpi.payload)
        fetch_line(operation->remote.base);
}

const struct prefetch operation_in_effect = {offsetof(struct rma_operation, source), fetch_remote,
                                             NULL};

static void fetch_for_resumed(const void *arg)
{
    const struct rma_window *window = arg;
    if (!window->planned && !window->batch.count) {
        fetch_line(window->comm);
        return;
    }
    if (window->planned)
        fetch_bytes(window->planned, sizeof *window->planned);
    fetch_line(window_member(window, window->next_target));
    if (window->batch.targets)
        fetch_line(&window->batch.targets[window->batch.sent]);
    if (window->batch.count)
        fetch_line(window_process(window));
    else
        fetch_line(peers_home(&window->peers, window->next_target));
}

const struct prefetch window_resumed = {RESUMED_BYTES, fetch_for_resumed, NULL};

static void fetch_neighbours(const void *arg)
{
    const struct rma_operation *operation = arg;
    fetch_line(operation->target);
    fetch_bytes(operation->origin, RESUMED_BYTES);
    if (operation->newer)
        fetch_line(&operation->newer->older);
    if (operation->older)
        fetch_line(&operation->older->newer);
    if (operation->result.base && mpi.payload)
        fetch_line(operation->result.base);
}

/* A rank that an event wakes may be the very next to run. */
static void fetch_for_waking(const void *arg)
{
    const struct rma_operation *operation = arg;
    const struct rma_window *origin = operation->origin;
    if (origin->pending - 1 != origin->wake_at && !operation->awaited)
        return;
    fetch_line(window_process(origin));
    fetch_line(rank_at(origin->place.rank));
    fetch_for_resumed(origin);
}

const struct prefetch operation_at_origin = {sizeof(struct rma_operation), fetch_neighbours,
                                             fetch_for_waking};
