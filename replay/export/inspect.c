#include "replay/export/inspect.h"

#include "mpi/datatype/datatype.h"

int inspect_side(const struct call *call, enum call_kind kind, bool sent)
{
    return sent ? call_find(call->id, kind) : call_find_last(call->id, kind);
}

struct comm *inspect_comm(const struct call *call)
{
    return comm_of((MPI_Comm)call_argument(call, CALL_KIND_COMM));
}

static int64_t value_for(const struct call *call, int parameter, int peer)
{
    return call_rows[call->id].parameters[parameter].passing == CALL_ARRAY
               ? call_element(call, parameter, peer)
               : call->arguments[parameter];
}

int64_t inspect_bytes(const struct call *call, bool sent, int peer)
{
    int counts = inspect_side(call, CALL_KIND_COUNT, sent);
    int types = inspect_side(call, CALL_KIND_TYPE, sent);
    const struct datatype *type =
        types < 0 ? NULL : datatype_of((MPI_Datatype)value_for(call, types, peer));
    int64_t count = counts < 0 ? 1 : value_for(call, counts, peer), bytes;
    return !type || count < 0 || __builtin_mul_overflow(count, type->size, &bytes) ? 0 : bytes;
}

int64_t inspect_block(const struct call *call, bool sent, int peer)
{
    enum call_id id = call_blocking_twin(call->id);
    int rank = inspect_comm(call)->rank;
    bool gathers = id == CALL_Gather || id == CALL_Gatherv;
    bool scatters = id == CALL_Scatter || id == CALL_Scatterv;
    if ((sent ? scatters : gathers) && call_argument(call, CALL_KIND_ROOT) != rank)
        return 0;
    int buffer = inspect_side(call, CALL_KIND_BUFFER, sent);
    if (buffer >= 0 && call->arguments[buffer] == (intptr_t)MPI_IN_PLACE) {
        sent = !sent;
        peer = id == CALL_Alltoallv || id == CALL_Alltoallw ? peer : rank;
    }
    return inspect_bytes(call, sent, peer);
}
