#include "trace/capture/completions.h"

#include <mpi.h>

static int64_t *field_of(const struct trace_record *record, enum call_kind kind)
{
    int field = trace_field_of_kind(&trace_ops()[record->op], kind);
    return field < 0 ? NULL : record->values + (trace_record_field(record, field) - record->values);
}

int64_t *completions_wildcard_of(const struct trace_record *record)
{
    if (record->op != CALL_Irecv || record->failed)
        return NULL;
    int64_t *source = field_of(record, CALL_KIND_SOURCE);
    return *source == MPI_ANY_SOURCE || (*source >= 0 && source[1] == MPI_ANY_TAG) ? source : NULL;
}

static struct completion completion_of(int64_t request, const MPI_Status *status)
{
    if (!status || status->count_hi_and_cancelled & 1)
        return (struct completion){request, MPI_ANY_SOURCE, MPI_ANY_TAG};
    return (struct completion){request, status->MPI_SOURCE, status->MPI_TAG};
}

static const MPI_Status *statuses_of(const struct call *call)
{
    const MPI_Status *statuses = (void *)call_argument(call, CALL_KIND_STATUS);
    return statuses == MPI_STATUS_IGNORE ? NULL : statuses;
}

void completions_visit(const struct call *call, const struct trace_record *record,
                       void (*visit)(struct completion completion, void *context), void *context)
{
    if (call_rows[call->id].class != CALL_CLASS_REQUEST || record->failed ||
        call->id == CALL_Cancel || trace_record_is_miss(record))
        return;
    const int64_t *requests = field_of(record, CALL_KIND_REQUEST);
    const int64_t *list = call_has(call->id, CALL_KIND_LENGTH) ? requests : NULL;
    const int64_t *index = trace_record_role(record, TRACE_INDEX);
    const int64_t *indices = trace_record_role(record, TRACE_INDICES);
    const MPI_Status *statuses = statuses_of(call);
    if (!list)
        visit(completion_of(*requests, statuses), context);
    else if (index && *index != MPI_UNDEFINED)
        visit(completion_of(list[1 + *index], statuses), context);
    for (int64_t i = 0; list && !index && i < (indices ? indices : list)[0]; i++)
        visit(
            completion_of(list[1 + (indices ? indices[1 + i] : i)], statuses ? &statuses[i] : NULL),
            context);
}
