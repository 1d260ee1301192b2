#include "abi/postponed.h"

#include "abi/abi.h"
#include "mpi/rma/window.h"
#include "rank/runtime.h"

/* So few that no loop is examined while they are made: see rank/loop.h. */
enum { MOST_CALLS = 64 };

struct postponed {
    enum call_id id;
    MPI_Win window;
    site_id site;
    struct work before;
};

static PER_PROCESS struct queue {
    int count;
    struct postponed calls[MOST_CALLS];
} * own;

static PER_PROCESS bool is_polling; /* it has flushed one window twice, with no other call since */

static void make_calls(void *arg)
{
    struct queue *queue = arg;
    for (const struct postponed *call = queue->calls; call < queue->calls + queue->count; call++) {
        rank_set_call_site(call->site);
        sim_time carried = rank_current->debt.work.time;
        rank_current->debt.work = call->before;
        rank_current->debt.work.time += carried;
        (call->id == CALL_Win_flush_all ? PMPI_Win_flush_all
                                        : PMPI_Win_flush_local_all)(call->window);
    }
    queue->count = 0;
}

static bool is_queued(const struct call *call, MPI_Win window)
{
    for (int i = 0; i < own->count; i++)
        if (own->calls[i].window == window && own->calls[i].id == call->id)
            return true;
    return false;
}

static bool has_nothing_to_do(const struct rma_window *window)
{
    return window && window->epoch == EPOCH_LOCK_ALL && window->unflushed == 0 &&
           window->pending == 0 && !window->failure;
}

static bool may_postpone(const struct call *call)
{
    if (call->id != CALL_Win_flush_all && call->id != CALL_Win_flush_local_all)
        return is_polling = false;
    MPI_Win window = (MPI_Win)call->arguments[0];
    own = own ? own : g_new0(struct queue, 1);
    is_polling |= is_queued(call, window);
    return !is_polling && own->count < MOST_CALLS && !mpi.check && !process_current()->call &&
           rank_may_run_ahead() && has_nothing_to_do(handle_lookup(HANDLE_WIN, window));
}

bool postponed_take(const struct call *call)
{
    if (rank_current->roams)
        return false;
    if (!may_postpone(call)) {
        rank_catch_up(call->site);
        return false;
    }
    own->calls[own->count++] =
        (struct postponed){call->id, (MPI_Win)call->arguments[0], call->site,
                           rank_run_ahead(call->site, CALLBACK(make_calls, own))};
    return true;
}
