#include "replay/formats/otf2_shared.h"

#include <glib.h>

#define ROW(op, call, uneven, sent, received) \
    [OTF2_COLLECTIVE_OP_##op] = {CALL_##call, uneven, OTF2_BLOCKS_##sent, OTF2_BLOCKS_##received}

const struct otf2_collective otf2_collectives[OTF2_MPI_COLLECTIVES] = {
    ROW(BARRIER, Barrier, false, NONE, NONE),
    ROW(BCAST, Bcast, false, ROOT, ONE),
    ROW(GATHER, Gather, false, ONE, ROOT),
    ROW(GATHERV, Gatherv, true, ONE, ROOT),
    ROW(SCATTER, Scatter, false, ROOT, ONE),
    ROW(SCATTERV, Scatterv, true, ROOT, ONE),
    ROW(ALLGATHER, Allgather, false, ALL, ALL),
    ROW(ALLGATHERV, Allgatherv, true, ALL, ALL),
    ROW(ALLTOALL, Alltoall, false, ALL, ALL),
    ROW(ALLTOALLV, Alltoallv, true, ALL, ALL),
    ROW(ALLTOALLW, Alltoallw, true, ALL, ALL),
    ROW(ALLREDUCE, Allreduce, false, ALL, ALL),
    ROW(REDUCE, Reduce, false, ONE, ROOT),
    ROW(REDUCE_SCATTER, Reduce_scatter, true, ALL, ALL),
    ROW(SCAN, Scan, false, AFTER, BEFORE),
    ROW(EXSCAN, Exscan, false, AFTER, BEFORE),
    ROW(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, false, ALL, ALL),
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
