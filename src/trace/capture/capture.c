#include "trace/capture/capture.h"

#include <mpi.h>

/* An entry of `objects` holds the object's number and, above it, how many references the program
 * has: MPICH hands out the same group or datatype several times. */
#define ONE_REFERENCE (INT64_C(1) << 32)

static bool is_predefined(enum trace_object object, intptr_t handle)
{
    if (object == TRACE_FILE)
        return handle == 0;
    unsigned bits = (unsigned)handle;
    return bits >> 31 == 0 || bits - (unsigned)MPI_FLOAT_INT <= MPI_LONG_DOUBLE_INT - MPI_FLOAT_INT;
}

static int64_t *entry_of(struct capture *capture, intptr_t handle)
{
    int64_t *entry = map_insert(&capture->objects, (uint64_t)handle);
    if (!*entry)
        *entry = ++capture->last_object;
    return entry;
}

static int64_t number_of(struct capture *capture, const struct trace_field *field, intptr_t handle)
{
    if (is_predefined(field->object, handle))
        return trace_predefined((int)handle);
    int64_t *entry = entry_of(capture, handle);
    bool counted = field->object == TRACE_GROUP || field->object == TRACE_DATATYPE;
    if (counted && field->role == TRACE_CREATED)
        *entry += ONE_REFERENCE;
    return *entry % ONE_REFERENCE;
}

static int64_t number_at(struct capture *capture, const struct trace_field *field, intptr_t pointer)
{
    if (!pointer)
        return 0;
    return number_of(capture, field,
                     field->object == TRACE_FILE ? *(intptr_t *)pointer : *(int *)pointer);
}

static void add_name(struct trace_record *record, struct memory_name name)
{
    trace_record_add(record, name.allocation);
    trace_record_add(record, name.offset);
}

static struct memory_name buffer_name(struct capture *capture, const struct call *call,
                                      int parameter)
{
    const struct call_row *row = &call_rows[call->id];
    intptr_t value = call->arguments[parameter];
    if (row->parameters[parameter].kind == CALL_KIND_TARGET_DISP)
        return (struct memory_name){TRACE_UNNAMED, value};
    if (value == (intptr_t)MPI_BOTTOM || value == (intptr_t)MPI_IN_PLACE)
        return (struct memory_name){value ? TRACE_IN_PLACE : TRACE_BOTTOM, 0};
    return row->class == CALL_CLASS_RMA ? memory_name(&capture->memory, (uintptr_t)value)
                                        : memory_find(&capture->memory, (uintptr_t)value);
}

static void add_list(struct capture *capture, const struct call *call,
                     const struct trace_field *field, int64_t length, struct trace_record *record)
{
    if (length > TRACE_MOST_VALUES)
        length = TRACE_MOST_VALUES; /* enough for the writer to refuse it */
    trace_record_add(record, length);
    for (int64_t i = 0; i < length; i++) {
        int64_t value = call_element(call, field->parameter, i);
        trace_record_add(record, field->object ? number_of(capture, field, value) : value);
    }
}

static void add_field(struct capture *capture, const struct call *call,
                      const struct trace_field *field, struct trace_record *record)
{
    intptr_t value = call->arguments[field->parameter];
    switch (field->type) {
    case TRACE_HANDLE:
        trace_record_add(record, field->by_reference ? number_at(capture, field, value)
                                                     : number_of(capture, field, value));
        break;
    case TRACE_BUFFER:
        add_name(record, buffer_name(capture, call, field->parameter));
        break;
    case TRACE_NUMBERS:
    case TRACE_HANDLES:
        add_list(capture, call, field, value ? call_array_length(call, field->parameter) : 0,
                 record);
        break;
    case TRACE_TEXT:
        trace_record_add_text(record, (const char *)value);
        break;
    default:
        trace_record_add(record, value);
    }
}

/* Each release of a group or datatype but the last is marked as failed, and so left out. */
static bool has_other_references(struct capture *capture, const struct call *call)
{
    if ((call->id != CALL_Group_free && call->id != CALL_Type_free) || !call->arguments[0])
        return false;
    int64_t *entry = map_find(&capture->objects, (uint64_t) * (int *)call->arguments[0]);
    if (!entry || *entry < ONE_REFERENCE)
        return false;
    return (*entry -= ONE_REFERENCE) >= ONE_REFERENCE;
}

void capture_begin(struct capture *capture, const struct call *call, struct trace_record *record)
{
    const struct trace_op *op = &trace_ops()[call->id];
    record->op = (int)call->id;
    record->count = 0;
    for (int i = 0; i < op->input_count; i++)
        add_field(capture, call, &op->fields[i], record);
    record->failed = has_other_references(capture, call);
}

static int64_t window_at(struct capture *capture, intptr_t pointer)
{
    return *entry_of(capture, *(int *)pointer);
}

static void follow_memory(struct capture *capture, const struct call *call,
                          const struct trace_record *record)
{
    struct memory_names *memory = &capture->memory;
    const intptr_t *arguments = call->arguments;
    switch (call->id) {
    case CALL_Alloc_mem:
        memory_add(memory, *(uintptr_t *)arguments[2], arguments[0], 0, true);
        break;
    case CALL_Win_allocate:
    case CALL_Win_allocate_shared:
        memory_add(memory, *(uintptr_t *)arguments[4], arguments[0],
                   window_at(capture, arguments[5]), true);
        break;
    case CALL_Win_create:
        memory_add(memory, (uintptr_t)arguments[0], arguments[1], window_at(capture, arguments[5]),
                   false);
        break;
    case CALL_Win_attach:
        memory_add(memory, (uintptr_t)arguments[1], arguments[2], record->values[0], false);
        break;
    case CALL_Win_detach:
        memory_remove(memory, record->values[0], (uintptr_t)arguments[1]);
        break;
    case CALL_Win_free:
        memory_remove(memory, record->values[0], 0);
        break;
    case CALL_Free_mem:
        if (arguments[0])
            memory_remove(memory, 0, (uintptr_t)arguments[0]);
        break;
    default:
        break;
    }
}

static bool found_something(const struct call *call)
{
    if (!trace_ops()[call->id].poll)
        return true;
    return *(int *)call_argument(call, CALL_KIND_FLAG);
}

static void add_match(const struct call *call, const MPI_Status *status,
                      struct trace_record *record)
{
    bool known = (call_argument(call, CALL_KIND_SOURCE) == MPI_ANY_SOURCE ||
                  call->arguments[call_find_last(call->id, CALL_KIND_TAG)] == MPI_ANY_TAG) &&
                 status != MPI_STATUS_IGNORE && found_something(call);
    trace_record_add(record, known ? 2 : 0);
    if (known) {
        trace_record_add(record, status->MPI_SOURCE);
        trace_record_add(record, status->MPI_TAG);
    }
}

static void add_result(struct capture *capture, const struct call *call,
                       const struct trace_field *field, struct trace_record *record)
{
    intptr_t pointer = call->arguments[field->parameter];
    if (field->role == TRACE_FLAG) {
        trace_record_add(record, *(int *)pointer != 0);
    } else if (field->role == TRACE_INDEX) {
        trace_record_add(record, *(int *)pointer);
    } else if (field->role == TRACE_MATCHED) {
        add_match(call, (const MPI_Status *)pointer, record);
    } else if (field->role == TRACE_ALLOCATED) {
        add_name(record, memory_find(&capture->memory, *(uintptr_t *)pointer));
    } else if (found_something(call)) {
        add_field(capture, call, field, record);
    } else {
        trace_record_add(record, 0);
    }
}

bool capture_end(struct capture *capture, const struct call *call, int result, const char *host,
                 struct trace_record *record)
{
    const struct trace_op *op = &trace_ops()[call->id];
    record->failed |= result != MPI_SUCCESS;
    if (record->failed && call_is_local(call->id))
        return false;
    if (!record->failed)
        follow_memory(capture, call, record);
    for (int i = op->input_count; i < op->field_count; i++) {
        const struct trace_field *field = &op->fields[i];
        if (field->role == TRACE_HOST)
            trace_record_add_text(record, host);
        else if (!record->failed)
            add_result(capture, call, field, record);
        else if (field->type == TRACE_BUFFER)
            add_name(record, (struct memory_name){TRACE_UNNAMED, 0});
        else
            trace_record_add(record, field->role == TRACE_FLAG);
    }
    return true;
}

bool capture_abandon(struct trace_record *record)
{
    const struct trace_op *op = &trace_ops()[record->op];
    size_t count = 0;
    int whole = 0;
    for (; whole < op->input_count && count < record->count; whole++)
        count += trace_field_width(&op->fields[whole], record->values + count);
    if (whole < op->input_count || count > record->count)
        return false;
    record->count = count;
    trace_record_pad(record, op->input_count);
    const int64_t *index = trace_record_role(record, TRACE_INDEX);
    if (index)
        record->values[index - record->values] = MPI_UNDEFINED;
    /* A replay then polls for as long as it takes, as the program may have. */
    const int64_t *flag = trace_record_role(record, TRACE_FLAG);
    if (flag)
        record->values[flag - record->values] = 1;
    return true;
}
