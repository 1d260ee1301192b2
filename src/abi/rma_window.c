/* Making windows and memory, and asking about them. */
#include "abi/abi.h"
#include "mpi/rma/memory.h"

static int create(struct window_request request, void *baseptr, MPI_Win *win)
{
    struct rma_window *window;
    MPI_TRY(window_create(&request, &window));
    if (baseptr)
        *(void **)baseptr = window->base;
    *win = window->handle;
    return MPI_SUCCESS;
}

int abi_win_create(void *base, MPI_Aint size, MPI_Aint disp_unit, struct info *info,
                   struct comm *comm, MPI_Win *win)
{
    return create((struct window_request){MPI_WIN_FLAVOR_CREATE, base, size, disp_unit, info, comm},
                  NULL, win);
}

int abi_win_allocate(MPI_Aint size, MPI_Aint disp_unit, struct info *info, struct comm *comm,
                     void *baseptr, MPI_Win *win)
{
    return create(
        (struct window_request){MPI_WIN_FLAVOR_ALLOCATE, NULL, size, disp_unit, info, comm},
        baseptr, win);
}

int abi_win_allocate_shared(MPI_Aint size, MPI_Aint disp_unit, struct info *info, struct comm *comm,
                            void *baseptr, MPI_Win *win)
{
    return create((struct window_request){MPI_WIN_FLAVOR_SHARED, NULL, size, disp_unit, info, comm},
                  baseptr, win);
}

int abi_win_create_dynamic(struct info *info, struct comm *comm, MPI_Win *win)
{
    return create((struct window_request){MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1, info, comm},
                  NULL, win);
}

int abi_win_free(MPI_Win *win)
{
    struct rma_window *window = handle_lookup(HANDLE_WIN, *win);
    if (!window)
        return mpi_error(MPI_ERR_WIN, "was given a window that is null or has been freed");
    MPI_TRY(window_free(window));
    *win = MPI_WIN_NULL;
    return MPI_SUCCESS;
}

int abi_win_attach(struct rma_window *win, void *base, MPI_Aint size)
{
    return memory_attach(win, base, size);
}

int abi_win_detach(struct rma_window *win, const void *base)
{
    return memory_detach(win, base);
}

int abi_win_shared_query(struct rma_window *win, int rank, MPI_Aint *size, struct numbers disp_unit,
                         void *baseptr)
{
    const struct rma_window *member;
    MPI_TRY(window_query(win, rank, &member));
    *size = member->size;
    numbers_set(disp_unit, member->unit, MPI_UNDEFINED);
    *(void **)baseptr = member->base;
    return MPI_SUCCESS;
}

int abi_win_get_group(struct rma_window *win, MPI_Group *group)
{
    *group = group_publish(win->comm->group);
    return MPI_SUCCESS;
}

int abi_win_get_info(struct rma_window *win, MPI_Info *info_used)
{
    *info_used = info_publish(window_get_hints(win));
    return MPI_SUCCESS;
}

int abi_win_set_info(struct rma_window *win, struct info *info)
{
    window_set_hints(win, info, false);
    return MPI_SUCCESS;
}

int abi_alloc_mem(MPI_Aint size, struct info *info, void *baseptr)
{
    return memory_allocate(size, info, baseptr);
}

int abi_free_mem(void *base)
{
    return memory_free(base);
}
