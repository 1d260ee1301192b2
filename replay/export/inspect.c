#include "replay/export/inspect.h"

#include "mpi/datatype/datatype.h"
#include "trace/capture/lengths.h"
#include "trace/codec/record.h"

#include <string.h>

bool inspect_has(const struct call *call, const char *name)
{
    return trace_parameter_named(call->id, name) >= 0;
}

intptr_t inspect(const struct call *call, const char *name)
{
    int parameter = trace_parameter_named(call->id, name);
    return parameter < 0 ? 0 : call->arguments[parameter];
}

struct comm *inspect_comm(const struct call *call)
{
    return comm_of((MPI_Comm)inspect(call, "comm"));
}

static int64_t times_size(int64_t count, intptr_t handle)
{
    const struct datatype *type = datatype_of((MPI_Datatype)handle);
    int64_t bytes;
    return !type || count < 0 || __builtin_mul_overflow(count, type->size, &bytes) ? 0 : bytes;
}

int64_t inspect_bytes(const struct call *call, const char *count, const char *type)
{
    return times_size(inspect_has(call, count) ? inspect(call, count) : 1, inspect(call, type));
}

static int64_t element_or_value(const struct call *call, const char *array, const char *value,
                                const char *common, int peer)
{
    int parameter = trace_parameter_named(call->id, array);
    if (parameter >= 0)
        return call_element(call, parameter, peer);
    return inspect(call, inspect_has(call, value) ? value : common);
}

int64_t inspect_block(const struct call *call, bool sent, int peer)
{
    enum call_id id = inspect_blocking_twin(call->id);
    int rank = inspect_comm(call)->rank;
    bool gathers = id == CALL_Gather || id == CALL_Gatherv;
    bool scatters = id == CALL_Scatter || id == CALL_Scatterv;
    if ((sent ? scatters : gathers) && inspect(call, "root") != rank)
        return 0;
    if (inspect(call, sent ? "sendbuf" : "recvbuf") == (intptr_t)MPI_IN_PLACE) {
        sent = !sent;
        peer = id == CALL_Alltoallv || id == CALL_Alltoallw ? peer : rank;
    }
    if (sent && id != CALL_Reduce_scatter && id != CALL_Reduce_scatter_block)
        return times_size(element_or_value(call, "sendcounts", "sendcount", "count", peer),
                          element_or_value(call, "sendtypes", "sendtype", "datatype", peer));
    return times_size(element_or_value(call, "recvcounts", "recvcount", "count", peer),
                      element_or_value(call, "recvtypes", "recvtype", "datatype", peer));
}

enum call_id inspect_blocking_twin(enum call_id id)
{
    const char *name = call_rows[id].name;
    if (call_rows[id].class != CALL_CLASS_COLL || !g_str_has_prefix(name, "MPI_I"))
        return id;
    char twin[TRACE_DEFINITION_SIZE];
    const char *rest = name + strlen("MPI_I");
    g_snprintf(twin, sizeof twin, "MPI_%c%s", g_ascii_toupper(*rest), rest + 1);
    return (enum call_id)trace_op_named(twin);
}
