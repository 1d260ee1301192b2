#include "replay/import/one_sided.h"

#include <mpi.h>

void import_one_sided(struct import *import, int call, int64_t window, int64_t target,
                      int64_t bytes, int64_t request)
{
    /* Whether the network can do an atomic operation depends on its type. */
    bool atomic = call_has((enum call_id)call, CALL_KIND_OP) || call == CALL_Compare_and_swap;
    int unit = !atomic || bytes % 4 ? 1 : bytes % 8 ? 4 : 8;
    MPI_Datatype type = unit == 1   ? (atomic ? MPI_INT8_T : MPI_BYTE)
                        : unit == 4 ? MPI_INT32_T
                                    : MPI_INT64_T;
    const struct import_field offered[] = {NUMBER(origin_count, bytes / unit),
                                           PREDEFINED(origin_datatype, type),
                                           NUMBER(result_count, bytes / unit),
                                           PREDEFINED(result_datatype, type),
                                           NUMBER(target_count, bytes / unit),
                                           PREDEFINED(target_datatype, type),
                                           PREDEFINED(datatype, type),
                                           PREDEFINED(op, MPI_SUM),
                                           NUMBER(target_rank, target),
                                           NUMBER(win, window),
                                           NUMBER(request, request)};
    import_add_some(import, call, offered, G_N_ELEMENTS(offered));
}
