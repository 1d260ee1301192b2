/* The program's own reduction operations, and local reductions. */
#include "mpi/datatype/op.h"
#include "abi/abi.h"

int abi_op_create(struct user_function user_fn, int commute, MPI_Op *op)
{
    if (!user_fn.function && mpi.payload)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as its function");
    struct user_op *user = g_new(struct user_op, 1);
    *user = (struct user_op){.function = user_fn, .commutative = commute != 0};
    *op = handle_create(HANDLE_OP, user);
    return MPI_SUCCESS;
}

int abi_op_free(MPI_Op *op)
{
    struct op found;
    MPI_TRY(op_find(*op, &found));
    if (found.predefined)
        return mpi_error(MPI_ERR_OP, "cannot free %s, which is predefined", op_describe(&found));
    g_free(handle_lookup(HANDLE_OP, *op));
    handle_free(*op);
    *op = MPI_OP_NULL;
    return MPI_SUCCESS;
}

int abi_op_commutative(MPI_Op op, int *commute)
{
    struct op found;
    MPI_TRY(op_find(op, &found));
    *commute = found.commutative;
    return MPI_SUCCESS;
}

int abi_reduce_local(const void *inbuf, void *inoutbuf, MPI_Count count, MPI_Datatype datatype,
                     MPI_Op op)
{
    struct buffer in, inout;
    struct op found;
    MPI_TRY(buffer_resolve(inbuf, count, datatype, &in));
    MPI_TRY(buffer_resolve(inoutbuf, count, datatype, &inout));
    MPI_TRY(op_resolve(op, datatype, OP_FOR_REDUCE, &found));
    if (count > 0 && (inbuf == MPI_IN_PLACE || inoutbuf == MPI_IN_PLACE))
        return mpi_error(MPI_ERR_BUFFER, "does not take MPI_IN_PLACE");
    if (count > 0 && inbuf == inoutbuf)
        return mpi_error(MPI_ERR_BUFFER, "was given the same buffer twice");
    op_reduce_local(&found, &in, &inout);
    /* A user's function is the program's own computing. */
    if (found.predefined)
        rank_owe_time(time_for_bytes(buffer_size(&in), mpi.settings->coll_reduce_bandwidth));
    return MPI_SUCCESS;
}

/* For the C++ binding. */
ABI_EXPORT void MPII_Op_set_cxx(MPI_Op op, op_proxy *proxy)
{
    struct user_op *user = handle_lookup(HANDLE_OP, op);
    if (user)
        user->proxy = proxy;
}
