/* Put, get, accumulate and the atomics. A request is NULL but for MPI_Rput and its kin. */
#include "abi/abi.h"
#include "mpi/rma/access.h"

int abi_put(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
            int target_rank, MPI_Aint target_disp, MPI_Count target_count,
            MPI_Datatype target_datatype, struct rma_window *win, MPI_Request *request)
{
    return access_start(
        win, &(struct access){.kind = RMA_PUT,
                              .source = {origin_addr, origin_count, origin_datatype},
                              .target = {target_rank, target_disp, target_count, target_datatype},
                              .request = request});
}

int abi_get(void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
            int target_rank, MPI_Aint target_disp, MPI_Count target_count,
            MPI_Datatype target_datatype, struct rma_window *win, MPI_Request *request)
{
    return access_start(
        win, &(struct access){.kind = RMA_GET,
                              .result = {origin_addr, origin_count, origin_datatype},
                              .target = {target_rank, target_disp, target_count, target_datatype},
                              .request = request});
}

int abi_accumulate(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                   MPI_Datatype target_datatype, MPI_Op op, struct rma_window *win,
                   MPI_Request *request)
{
    return access_start(
        win, &(struct access){.kind = RMA_ACCUMULATE,
                              .source = {origin_addr, origin_count, origin_datatype},
                              .target = {target_rank, target_disp, target_count, target_datatype},
                              .op = op,
                              .request = request});
}

int abi_get_accumulate(const void *origin_addr, MPI_Count origin_count,
                       MPI_Datatype origin_datatype, void *result_addr, MPI_Count result_count,
                       MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp,
                       MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
                       struct rma_window *win, MPI_Request *request)
{
    return access_start(
        win, &(struct access){.kind = RMA_GET_ACCUMULATE,
                              .source = {origin_addr, origin_count, origin_datatype},
                              .result = {result_addr, result_count, result_datatype},
                              .target = {target_rank, target_disp, target_count, target_datatype},
                              .op = op,
                              .request = request});
}

int abi_fetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                     int target_rank, MPI_Aint target_disp, MPI_Op op, struct rma_window *win)
{
    return access_start(win, &(struct access){.kind = RMA_FETCH_AND_OP,
                                              .source = {origin_addr, 1, datatype},
                                              .result = {result_addr, 1, datatype},
                                              .target = {target_rank, target_disp, 1, datatype},
                                              .op = op});
}

int abi_compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                         MPI_Datatype datatype, int target_rank, MPI_Aint target_disp,
                         struct rma_window *win)
{
    return access_start(win, &(struct access){.kind = RMA_COMPARE_AND_SWAP,
                                              .source = {origin_addr, 1, datatype},
                                              .result = {result_addr, 1, datatype},
                                              .compare = compare_addr,
                                              .target = {target_rank, target_disp, 1, datatype}});
}
