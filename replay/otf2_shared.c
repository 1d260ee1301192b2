#include "replay/otf2_shared.h"

#include <glib.h>

#define ROW(op, call, even, sent, received) \
    [OTF2_COLLECTIVE_OP_## \
        op] = {CALL_##call, CALL_##even, OTF2_BLOCKS_##sent, OTF2_BLOCKS_##received}

const struct otf2_collective otf2_collectives[OTF2_MPI_COLLECTIVES] = {
    ROW(BARRIER, Barrier, Barrier, NONE, NONE),
    ROW(BCAST, Bcast, Bcast, ROOT, ONE),
    ROW(GATHER, Gather, Gather, ONE, ROOT),
    ROW(GATHERV, Gatherv, Gather, ONE, ROOT),
    ROW(SCATTER, Scatter, Scatter, ROOT, ONE),
    ROW(SCATTERV, Scatterv, Scatter, ROOT, ONE),
    ROW(ALLGATHER, Allgather, Allgather, ALL, ALL),
    ROW(ALLGATHERV, Allgatherv, Allgather, ALL, ALL),
    ROW(ALLTOALL, Alltoall, Alltoall, ALL, ALL),
    ROW(ALLTOALLV, Alltoallv, Alltoall, ALL, ALL),
    ROW(ALLTOALLW, Alltoallw, Alltoall, ALL, ALL),
    ROW(ALLREDUCE, Allreduce, Allreduce, ALL, ALL),
    ROW(REDUCE, Reduce, Reduce, ONE, ROOT),
    ROW(REDUCE_SCATTER, Reduce_scatter, Reduce_scatter_block, ALL, ALL),
    ROW(SCAN, Scan, Scan, AFTER, BEFORE),
    ROW(EXSCAN, Exscan, Exscan, AFTER, BEFORE),
    ROW(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, Reduce_scatter_block, ALL, ALL),
};

static char *failure;

static OTF2_ErrorCode keep_error(void *context, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list arguments)
{
    (void)context, (void)file, (void)line, (void)function;
    if (!failure && code > OTF2_SUCCESS) {
        g_autofree char *detail = g_strdup_vprintf(format ? format : "", arguments);
        failure = g_strdup_printf("%s: %s", OTF2_Error_GetDescription(code), detail);
    }
    return code;
}

void otf2_catch_errors(void)
{
    g_clear_pointer(&failure, g_free);
    OTF2_Error_RegisterCallback(keep_error, NULL);
}

const char *otf2_failure(void)
{
    return failure;
}
