#include "calls/call.h"

#include <mpi.h>

struct call_queries call_queries;

intptr_t call_argument(const struct call *call, enum call_kind kind)
{
    int parameter = call_find(call->id, kind);
    return parameter < 0 ? 0 : call->arguments[parameter];
}

static struct call_comm_shape shape_of(const struct call *call)
{
    return call_queries.comm_shape((int)call_argument(call, CALL_KIND_COMM));
}

static int64_t peers_at_root(struct call_comm_shape comm, intptr_t root)
{
    return root == (comm.inter ? MPI_ROOT : comm.rank) ? comm.remote_size : 0;
}

static int64_t sum_of(const struct call *call, int parameter)
{
    int64_t sum = 0;
    for (int64_t i = call_array_length(call, parameter); i > 0; i--)
        sum += call_element(call, parameter, i - 1);
    return sum;
}

static int64_t last_of(const struct call *call, int parameter)
{
    int64_t length = call_array_length(call, parameter);
    return length > 0 ? call_element(call, parameter, length - 1) : 0;
}

static int64_t length_by_rule(const struct call *call, enum call_length rule, int basis)
{
    switch (rule) {
    case CALL_LENGTH_NONE:
    case CALL_LENGTH_CONSTANT:
        return basis;
    case CALL_LENGTH_GIVEN:
        return call_rows[call->id].parameters[basis].passing == CALL_VALUE
                   ? call->arguments[basis]
                   : call_element(call, basis, 0);
    case CALL_LENGTH_ONE_MORE:
        return call->arguments[basis] + 1;
    case CALL_LENGTH_TRIPLES:
        return 3 * call->arguments[basis];
    case CALL_LENGTH_SUM:
        return sum_of(call, basis);
    case CALL_LENGTH_LAST:
        return last_of(call, basis);
    case CALL_LENGTH_PARTS:
        return call_queries.type_parts((int)call->arguments[basis]);
    case CALL_LENGTH_MEMBERS:
        return shape_of(call).size;
    case CALL_LENGTH_PEERS:
        return shape_of(call).remote_size;
    case CALL_LENGTH_SOURCES:
        return shape_of(call).sources;
    case CALL_LENGTH_DESTINATIONS:
        return shape_of(call).destinations;
    case CALL_LENGTH_DIMENSIONS:
        return shape_of(call).dimensions;
    case CALL_LENGTH_PEERS_AT_ROOT:
        return peers_at_root(shape_of(call), call->arguments[basis]);
    case CALL_LENGTH_PEERS_UNLESS_IN_PLACE:
        return call->arguments[basis] == (intptr_t)MPI_IN_PLACE ? 0 : shape_of(call).remote_size;
    }
    return 0;
}

int64_t call_array_length(const struct call *call, int parameter)
{
    const struct call_parameter *array = &call_rows[call->id].parameters[parameter];
    int64_t length = length_by_rule(call, array->length, array->basis);
    return length > 0 ? length : 0;
}

int64_t call_element(const struct call *call, int parameter, int64_t index)
{
    intptr_t array = call->arguments[parameter];
    if (!array)
        return 0;
    return call_element_size(call, parameter) == sizeof(int) ? ((const int *)array)[index]
                                                             : ((const int64_t *)array)[index];
}

size_t call_element_size(const struct call *call, int parameter)
{
    enum call_kind kind = call_rows[call->id].parameters[parameter].kind;
    return kind == CALL_KIND_RANGE ? sizeof(int) : call_kinds[kind].sizes[call->large];
}
