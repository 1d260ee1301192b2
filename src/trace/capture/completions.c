#include "trace/capture/completions.h"

#include <mpi.h>

static int64_t *field_named(const struct trace_record *record, const char *name)
{
    int field = trace_field_named(&trace_ops()[record->op], name);
    return field < 0 ? NULL : record->values + (trace_record_field(record, field) - record->values);
}

int64_t *completions_wildcard_of(const struct trace_record *record)
{
    if (record->op != CALL_Irecv || record->failed)
        return NULL;
    int64_t *source = field_named(record, "source");
    return *source == MPI_ANY_SOURCE || (*source >= 0 && source[1] == MPI_ANY_TAG) ? source : NULL;
}

static struct completion completion_of(int64_t request, const MPI_Status *status)
{
    if (!status || status->count_hi_and_cancelled & 1)
        return (struct completion){request, MPI_ANY_SOURCE, MPI_ANY_TAG};
    return (struct completion){request, status->MPI_SOURCE, status->MPI_TAG};
}

static const MPI_Status *statuses_of(const struct call *call, bool several)
{
    int parameter = trace_parameter_named(call->id, several ? "statuses" : "status");
    const MPI_Status *statuses = parameter < 0 ? NULL : (void *)call->arguments[parameter];
    return statuses == MPI_STATUS_IGNORE ? NULL : statuses;
}

void completions_visit(const struct call *call, const struct trace_record *record,
                       void (*visit)(struct completion completion, void *context), void *context)
{
    if (call_rows[call->id].class != CALL_CLASS_REQUEST || record->failed ||
        call->id == CALL_Cancel || trace_record_is_miss(record))
        return;
    const int64_t *one = field_named(record, "request"), *list = field_named(record, "requests");
    const int64_t *index = trace_record_role(record, TRACE_INDEX);
    const int64_t *indices = trace_record_role(record, TRACE_INDICES);
    const MPI_Status *statuses = statuses_of(call, list && !index);
    if (one)
        visit(completion_of(*one, statuses), context);
    else if (list && index && *index != MPI_UNDEFINED)
        visit(completion_of(list[1 + *index], statuses), context);
    for (int64_t i = 0; list && !index && i < (indices ? indices : list)[0]; i++)
        visit(
            completion_of(list[1 + (indices ? indices[1 + i] : i)], statuses ? &statuses[i] : NULL),
            context);
}
