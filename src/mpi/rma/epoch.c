#include "mpi/rma/epoch.h"

#include "base/message.h"
#include "mpi/core/describe.h"
#include "mpi/rma/cache.h"
#include "mpi/rma/check_hooks.h"

static const char *const still_open[] = {
    [EPOCH_FENCE] = "operations since the last fence have not been completed by MPI_Win_fence",
    [EPOCH_START] = "the epoch of MPI_Win_start has not been ended by MPI_Win_complete",
    [EPOCH_LOCK] = "a lock has not been released by MPI_Win_unlock",
    [EPOCH_LOCK_ALL] = "the epoch of MPI_Win_lock_all has not been ended by MPI_Win_unlock_all",
};

static int refuse_access(const struct rma_window *window, int target, bool passive_only)
{
    if (window->epoch == EPOCH_LOCK)
        return mpi_error(MPI_ERR_RMA_SYNC,
                         "targets rank %d of the window, which this rank has not locked", target);
    if (passive_only)
        return mpi_error(MPI_ERR_RMA_SYNC, "is outside a passive-target epoch\n"
                                           "  it needs MPI_Win_lock or MPI_Win_lock_all first");
    if (window->epoch == EPOCH_START)
        return mpi_error(
            MPI_ERR_RMA_SYNC,
            "targets rank %d of the window, which is not in the group of MPI_Win_start", target);
    return mpi_error(
        MPI_ERR_RMA_SYNC,
        "is outside any access epoch of the window created at %s\n"
        "  open one with MPI_Win_fence, MPI_Win_start, MPI_Win_lock or MPI_Win_lock_all",
        site_describe(window->shared->site));
}

static bool may_access(const struct rma_window *window, int target, bool passive_only)
{
    if (window->epoch == EPOCH_LOCK_ALL)
        return true;
    if (window->epoch == EPOCH_LOCK) {
        const struct peer *peer = target < 0 ? NULL : peers_find(&window->peers, target);
        return target == ALL_TARGETS || (peer && peer->lock != PEER_UNLOCKED);
    }
    if (passive_only || window->epoch == EPOCH_NONE)
        return false;
    return window->epoch != EPOCH_START ||
           group_rank_of(window->targets, window_member(window, target)->place.rank) !=
               MPI_UNDEFINED;
}

int epoch_require_access(const struct rma_window *window, int target, bool passive_only)
{
    return may_access(window, target, passive_only) ? MPI_SUCCESS
                                                    : refuse_access(window, target, passive_only);
}

void epoch_warn_of_slip(bool *warned, const char *deed, const char *rule)
{
    const struct process *process = process_current();
    if (!*warned)
        message_print("warning: %s: %s %s\n  MPICH lets this pass, but %s",
                      describe_caller(process, engine.site), call_rows[process->call->id].name,
                      deed, rule);
    *warned = true;
}

int epoch_require_request_access(const struct rma_window *window, int target)
{
    static bool warned;
    if (window->epoch != EPOCH_FENCE && window->epoch != EPOCH_AFTER_FENCE)
        return epoch_require_access(window, target, true);
    epoch_warn_of_slip(&warned, "is called in an epoch of MPI_Win_fence",
                       "the standard allows requests only under MPI_Win_lock or MPI_Win_lock_all");
    return MPI_SUCCESS;
}

int epoch_require_no_access(const struct rma_window *window)
{
    if (window->epoch <= EPOCH_AFTER_FENCE)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_RMA_SYNC, "is called while %s", still_open[window->epoch]);
}

int epoch_require_closed(const struct rma_window *window)
{
    if (window->origins)
        return mpi_error(MPI_ERR_RMA_SYNC, "is called while the epoch of MPI_Win_post has not been "
                                           "ended by MPI_Win_wait");
    return epoch_require_no_access(window);
}

int epoch_check_assertion(int assertion, int allowed)
{
    if (assertion & ~allowed)
        return mpi_error(MPI_ERR_ASSERT, "was given the assertion %d, which it does not take",
                         assertion & ~allowed);
    return MPI_SUCCESS;
}

void epoch_complete_operations(struct rma_window *window, int target, enum completion completion)
{
    if (mpi.settings->rma_cache && completion == COMPLETION_REMOTE)
        cache_release(window, target);
    if (window->operations)
        operations_complete(window, target, completion);
    window->unflushed = 0;
    if (mpi.check)
        check_on_complete(window, target, completion);
}

int epoch_take_failure(struct rma_window *window)
{
    int failure = window->failure;
    window->failure = MPI_SUCCESS;
    return failure;
}
