#include "trace/capture/lengths.h"

#include "trace/codec/schema.h"

#include <mpi.h>
#include <string.h>

size_t call_element_size(const struct call *call, int parameter)
{
    switch (call_rows[call->id].parameters[parameter].kind) {
    case CALL_KIND_COUNTS:
    case CALL_KIND_DISPLS:
        return call->large ? sizeof(int64_t) : sizeof(int);
    case CALL_KIND_AINTS:
    case CALL_KIND_OLD_AINTS:
    case CALL_KIND_EXTENTS:
        return sizeof(int64_t);
    default:
        return sizeof(int);
    }
}

int64_t call_element(const struct call *call, int parameter, int64_t index)
{
    intptr_t array = call->arguments[parameter];
    if (!array)
        return 0;
    return call_element_size(call, parameter) == sizeof(int) ? ((const int *)array)[index]
                                                             : ((const int64_t *)array)[index];
}

static intptr_t argument(const struct call *call, const char *name)
{
    return call->arguments[trace_parameter_named(call->id, name)];
}

static int64_t collective_length(const struct call *call, const char *name)
{
    const char *function = call_rows[call->id].name;
    struct call_comm_shape comm = call_queries.comm_shape((int)argument(call, "comm"));
    bool sending = name[0] == 's';
    if (strstr(function, "eighbor"))
        return sending ? comm.destinations : comm.sources;
    if (strstr(function, "educe_scatter"))
        return comm.size;
    if (trace_parameter_named(call->id, "root") >= 0)
        return argument(call, "root") == (comm.inter ? MPI_ROOT : comm.rank) ? comm.remote_size : 0;
    return sending && argument(call, "sendbuf") == (intptr_t)MPI_IN_PLACE ? 0 : comm.remote_size;
}

/* The nearest earlier parameter that is a length. */
static int64_t stated_length(const struct call *call, int parameter)
{
    static const char *const names[] = {"count",  "incount",  "n",        "ndims",
                                        "nnodes", "indegree", "outdegree"};
    while (parameter-- > 0)
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            if (strcmp(call_rows[call->id].parameters[parameter].name, names[i]) == 0)
                return call->arguments[parameter] > 0 ? call->arguments[parameter] : 0;
    return 0;
}

int64_t call_array_length(const struct call *call, int parameter)
{
    const struct call_row *row = &call_rows[call->id];
    const char *name = row->parameters[parameter].name;
    if (row->class == CALL_CLASS_COLL)
        return collective_length(call, name);
    if (row->parameters[parameter].kind == CALL_KIND_TYPES_OUT)
        return call_queries.type_parts((int)call->arguments[0]);
    if (call->id == CALL_Cart_sub)
        return call_queries.comm_shape((int)call->arguments[0]).dimensions;

    int64_t length = stated_length(call, parameter), total = 0;
    if (call->id == CALL_Graph_create && strcmp(name, "edges") == 0)
        total = length > 0 ? call_element(call, parameter - 1, length - 1) : 0;
    else if (call->id == CALL_Dist_graph_create && strcmp(name, "destinations") == 0)
        for (int64_t i = 0; i < length; i++)
            total += call_element(call, parameter - 1, i);
    else
        total = row->parameters[parameter].kind == CALL_KIND_RANGES ? 3 * length : length;
    return total > 0 ? total : 0;
}
