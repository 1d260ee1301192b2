/* Passive-target synchronisation: locks, flushes and MPI_Win_sync. */
#include "mpi/rma/epoch.h"

#include "mpi/core/sync.h"
#include "mpi/rma/batch.h"
#include "mpi/rma/check_hooks.h"
#include "mpi/rma/poll_loop.h"
#include "mpi/rma/registration.h"

static void take_lock(struct rma_window *window, int target, bool exclusive)
{
    struct peer *peer = peers_get(&window->peers, target);
    peer->lock = PEER_WANTED;
    peer->exclusive = exclusive;
    struct rma_operation *request = operation_new(RMA_LOCK, window, target);
    request->needs_lock = exclusive ? NEEDS_EXCLUSIVE_LOCK : NEEDS_SHARED_LOCK;
    operation_perform(request);
    if (mpi.check)
        check_on_lock(window_member(window, target), exclusive);
}

static int check_lockable(const struct rma_window *window, int target, int assertion)
{
    static bool warned;
    if (!window_member(window, target)->no_locks)
        return MPI_SUCCESS;
    if (!(assertion & MPI_MODE_NOCHECK))
        return mpi_error(MPI_ERR_RMA_SYNC, "locks rank %d of a window that has the hint no_locks",
                         target);
    epoch_warn_of_slip(&warned, "is called on a window that has the hint no_locks",
                       "the hint rules out passive epochs, also with MPI_MODE_NOCHECK");
    return MPI_SUCCESS;
}

int passive_lock(struct rma_window *window, int type, int target, int assertion)
{
    if (type != MPI_LOCK_SHARED && type != MPI_LOCK_EXCLUSIVE)
        return mpi_error(MPI_ERR_LOCKTYPE,
                         "was given the lock type %d; use MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE",
                         type);
    MPI_TRY(epoch_check_assertion(assertion, MPI_MODE_NOCHECK));
    MPI_TRY(window_check_rank(window, target));
    if (target == MPI_PROC_NULL)
        return MPI_SUCCESS;
    if (window->epoch != EPOCH_LOCK)
        MPI_TRY(epoch_require_no_access(window));
    MPI_TRY(check_lockable(window, target, assertion));
    struct peer *peer = peers_get(&window->peers, target);
    if (peer->lock != PEER_UNLOCKED)
        return mpi_error(MPI_ERR_RMA_SYNC,
                         "locks rank %d of the window, which this rank has "
                         "already locked",
                         target);
    window->epoch = EPOCH_LOCK;
    window->locks++;
    poll_loop_note_synchronisation();
    if (assertion & MPI_MODE_NOCHECK)
        peer->lock = PEER_UNCHECKED;
    else
        take_lock(window, target, type == MPI_LOCK_EXCLUSIVE);
    sync_invalidate_cache(window->place.rank);
    return MPI_SUCCESS;
}

static void poll_window(struct rma_window *window)
{
    window->polls = true;
    process_poll((struct process_wait){poll_loop_describe, window});
}

int passive_unlock(struct rma_window *window, int target)
{
    MPI_TRY(window_check_rank(window, target));
    if (target == MPI_PROC_NULL)
        return MPI_SUCCESS;
    const struct peer *peer = peers_find(&window->peers, target);
    if (window->epoch != EPOCH_LOCK || !peer || peer->lock == PEER_UNLOCKED)
        return mpi_error(MPI_ERR_RMA_SYNC,
                         "unlocks rank %d of the window, which MPI_Win_lock has "
                         "not locked",
                         target);
    bool checked = peer->lock != PEER_UNCHECKED, exclusive = peer->exclusive;
    bool idle = window->unflushed == 0;
    epoch_complete_operations(window, target, COMPLETION_REMOTE);
    if (window->locks == 1 && window->pending)
        operations_drain(window, 0); /* what the cache reads ahead */
    if (checked && mpi.check)
        check_on_unlock(window, window_member(window, target), exclusive);
    peers_forget_lock(&window->peers, target);
    if (checked)
        operation_perform(operation_new(RMA_UNLOCK, window, target));
    else if (idle)
        spend(mpi.settings->mpi_poll_time);
    if (--window->locks == 0)
        window->epoch = EPOCH_NONE;
    poll_loop_end_round(window, target);
    return epoch_take_failure(window);
}

static void lock_everyone(struct rma_window *window)
{
    batch_message_everyone(window, RMA_LOCK);
    for (int rank = 0; mpi.check && rank < window->shared->size; rank++)
        check_on_lock(window_member(window, rank), false);
}

int passive_lock_all(struct rma_window *window, int assertion)
{
    MPI_TRY(epoch_check_assertion(assertion, MPI_MODE_NOCHECK));
    MPI_TRY(epoch_require_no_access(window));
    MPI_TRY(check_lockable(window, window->rank, assertion));
    window->all_unchecked = assertion & MPI_MODE_NOCHECK;
    /* Loads and stores take no lock, so the memory that they can reach is locked at once. */
    window->locks_lazily = !window->all_unchecked &&
                           window->shared->flavor != MPI_WIN_FLAVOR_SHARED &&
                           mpi.settings->rma_lock_all == RMA_LOCK_ALL_LAZY;
    if (window->locks_lazily)
        take_lock(window, window->rank, false);
    else if (!window->all_unchecked)
        lock_everyone(window);
    window->epoch = EPOCH_LOCK_ALL;
    poll_loop_note_synchronisation();
    sync_invalidate_cache(window->place.rank);
    return MPI_SUCCESS;
}

int passive_unlock_all(struct rma_window *window)
{
    if (window->epoch != EPOCH_LOCK_ALL)
        return mpi_error(MPI_ERR_RMA_SYNC, "has no MPI_Win_lock_all to end");
    bool idle = window->unflushed == 0;
    epoch_complete_operations(window, ALL_TARGETS, COMPLETION_REMOTE);
    if (window->locks_lazily)
        batch_unlock_peers(window);
    else if (!window->all_unchecked)
        batch_message_everyone(window, RMA_UNLOCK);
    else if (idle)
        spend(mpi.settings->mpi_poll_time);
    window->locks_lazily = false;
    window->epoch = EPOCH_NONE;
    poll_loop_end_round(window, ALL_TARGETS);
    return epoch_take_failure(window);
}

static int flush(struct rma_window *window, int target, enum completion completion)
{
    MPI_TRY(epoch_require_access(window, target, true));
    sim_time start = engine_now();
    int64_t operations = window->unflushed;
    bool idle = operations == 0 && window->pending == 0;
    epoch_complete_operations(window, target, completion);
    /* The same flush again and again, with nothing to do, is how some programs poll. */
    if (idle && window->idle_flush == target + 2)
        poll_window(window);
    else
        spend(MAX(mpi.settings->rma_flush_overhead,
                  !operations && engine_now() == start ? mpi.settings->mpi_poll_time : 0));
    poll_loop_note_synchronisation();
    window->idle_flush = idle ? target + 2 : 0;
    if (!idle)
        poll_loop_end_round(window, target);
    rma_flush_event_emit(&(struct rma_flush_event){
        window->place.rank, window->shared->id,
        target == ALL_TARGETS ? -1 : window_member(window, target)->place.rank,
        completion == COMPLETION_LOCAL, engine.site, operations, start, engine_now()});
    return epoch_take_failure(window);
}

int passive_flush(struct rma_window *window, int target, enum completion completion)
{
    MPI_TRY(window_check_rank(window, target));
    return target == MPI_PROC_NULL ? MPI_SUCCESS : flush(window, target, completion);
}

int passive_flush_all(struct rma_window *window, enum completion completion)
{
    return flush(window, ALL_TARGETS, completion);
}

int passive_sync(struct rma_window *window)
{
    MPI_TRY(epoch_require_access(window, ALL_TARGETS, true));
    poll_window(window);
    if (mpi.check)
        check_on_sync(window);
    sync_invalidate_cache(window->place.rank);
    return MPI_SUCCESS;
}
