/* The calls that open and close RMA epochs. */
#include "abi/abi.h"
#include "mpi/rma/epoch.h"

int abi_win_fence(int assertion, struct rma_window *win)
{
    return active_fence(win, assertion);
}

int abi_win_post(struct group *group, int assertion, struct rma_window *win)
{
    return active_post(win, group, assertion);
}

int abi_win_start(struct group *group, int assertion, struct rma_window *win)
{
    return active_start(win, group, assertion);
}

int abi_win_complete(struct rma_window *win)
{
    return active_complete(win);
}

int abi_win_wait(struct rma_window *win)
{
    return active_wait(win);
}

int abi_win_test(struct rma_window *win, int *flag)
{
    return active_test(win, flag);
}

int abi_win_lock(int lock_type, int rank, int assertion, struct rma_window *win)
{
    return passive_lock(win, lock_type, rank, assertion);
}

int abi_win_unlock(int rank, struct rma_window *win)
{
    return passive_unlock(win, rank);
}

int abi_win_lock_all(int assertion, struct rma_window *win)
{
    return passive_lock_all(win, assertion);
}

int abi_win_unlock_all(struct rma_window *win)
{
    return passive_unlock_all(win);
}

int abi_win_flush(int rank, struct rma_window *win)
{
    return passive_flush(win, rank, COMPLETION_REMOTE);
}

int abi_win_flush_local(int rank, struct rma_window *win)
{
    return passive_flush(win, rank, COMPLETION_LOCAL);
}

int abi_win_flush_all(struct rma_window *win)
{
    return passive_flush_all(win, COMPLETION_REMOTE);
}

int abi_win_flush_local_all(struct rma_window *win)
{
    return passive_flush_all(win, COMPLETION_LOCAL);
}

int abi_win_sync(struct rma_window *win)
{
    return passive_sync(win);
}
