#include "trace/codec/schema.h"

#include "calls/expand.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* clang-format off */
#define FIELD(unused, text, field_type, ...) \
    {.name = #text, .type = TRACE_##field_type, .parameter = -1}
#define MEMBER(unused, text, member, ...) \
    {.name = #text, .parameter = TRACE_POSIX_##member, \
     .type = TRACE_POSIX_##member >= TRACE_POSIX_PATH ? TRACE_TEXT : TRACE_NUMBER}
#define OTHER(text, form, ...) \
    {.name = text, .input_count = CALL_COUNT_OF(__VA_ARGS__), \
     .field_count = CALL_COUNT_OF(__VA_ARGS__), .fields = {CALL_EACH(form, , __VA_ARGS__)}}
#define POSIX(op, text, ...) [TRACE_POSIX + POSIX_##op] = OTHER("posix_" text, MEMBER, __VA_ARGS__)
/* clang-format on */

static struct trace_op ops[TRACE_OP_COUNT] = {
    [TRACE_COMPUTE] =
        OTHER("compute", FIELD, (time, TIME), (speed, NUMBER), (flops, NUMBER), (memory_time, TIME),
              (traffic, NUMBER), (working_set, NUMBER), (pages, NUMBER)),
    [TRACE_SLEEP] = OTHER("sleep", FIELD, (time, TIME)),
    [TRACE_LOOP] = OTHER("loop", FIELD, (records, NUMBER), (times, NUMBER)),
    [TRACE_EXIT] = OTHER("exit", FIELD, (status, NUMBER)),
    [TRACE_CHILD] = {.name = "child"},
    POSIX(OPEN, "open", (file, FILE), (path, PATH), (flags, FLAGS), (bytes, BYTES)),
    POSIX(CLOSE, "close", (file, FILE)),
    POSIX(READ, "read", (file, FILE), (offset, OFFSET), (bytes, BYTES)),
    POSIX(WRITE, "write", (file, FILE), (offset, OFFSET), (bytes, BYTES)),
    POSIX(SYNC, "sync", (file, FILE)),
    POSIX(TRUNCATE, "truncate", (file, FILE), (bytes, BYTES)),
    POSIX(STAT, "stat", (path, PATH)),
    POSIX(UNLINK, "unlink", (path, PATH)),
    POSIX(RENAME, "rename", (path, PATH), (new_path, NEW_PATH), (bytes, BYTES)),
    POSIX(MKDIR, "mkdir", (path, PATH)),
    POSIX(SIZE, "size", (path, PATH), (bytes, BYTES)),
    [TRACE_POSIX + POSIX_SYNC_ALL] = {.name = "posix_sync_all"},
    POSIX(START_READ, "start_read", (file, FILE), (request, REQUEST), (flags, FLAGS),
          (offset, OFFSET), (bytes, BYTES)),
    POSIX(START_WRITE, "start_write", (file, FILE), (request, REQUEST), (flags, FLAGS),
          (offset, OFFSET), (bytes, BYTES)),
    POSIX(START_SYNC, "start_sync", (file, FILE), (request, REQUEST), (flags, FLAGS)),
    POSIX(AWAIT, "await", (file, FILE), (request, REQUEST)),
    POSIX(LOOK_UP, "look_up", (path, PATH)),
    POSIX(CHANGE, "change", (path, PATH)),
    POSIX(ASK_LOCK, "ask_lock", (path, PATH)),
    POSIX(LIST, "list", (path, PATH), (first, OFFSET), (entries, BYTES)),
    [TRACE_POSIX + POSIX_CUE] = {.name = "posix_cue"},
    POSIX(FOLLOW, "follow", (child, FILE), (steps, REQUEST)),
};

/* The handles that are kept. The other kinds occur only in calls that are left out. */
static const enum trace_object objects[CALL_KIND_TOTAL] = {
    [CALL_KIND_COMM] = TRACE_COMM,       [CALL_KIND_ANY_COMM] = TRACE_COMM,
    [CALL_KIND_GROUP] = TRACE_GROUP,     [CALL_KIND_INFO] = TRACE_INFO,
    [CALL_KIND_WIN] = TRACE_WIN,         [CALL_KIND_FILE] = TRACE_FILE,
    [CALL_KIND_TYPE] = TRACE_DATATYPE,   [CALL_KIND_OP] = TRACE_OP,
    [CALL_KIND_REQUEST] = TRACE_REQUEST, [CALL_KIND_MESSAGE] = TRACE_REQUEST,
};

static bool is_by_reference(const struct call_parameter *parameter)
{
    return objects[parameter->kind] &&
           (parameter->passing == CALL_POINTER || parameter->direction != CALL_IN);
}

static bool is_kept(enum call_id id)
{
    const struct call_row *row = &call_rows[id];
    for (int i = 0; i < row->parameter_count; i++)
        if (is_by_reference(&row->parameters[i]))
            return true;
    return !call_is_local(id) || id == CALL_Info_set || id == CALL_Info_delete ||
           id == CALL_Comm_set_info || id == CALL_Win_set_info || id == CALL_Abort;
}

static bool keep_as(struct trace_field *field, enum trace_type type, enum trace_role role)
{
    field->type = type;
    field->role = role;
    return true;
}

/* Sets a field's type and role. Returns false for a parameter that is not kept. */
static bool describe_field(enum call_id id, struct trace_field *field)
{
    const struct call_parameter *parameter = &call_rows[id].parameters[field->parameter];
    bool array = parameter->passing == CALL_ARRAY, output = parameter->direction == CALL_OUT;
    enum trace_type numbers = array ? TRACE_NUMBERS : TRACE_NUMBER;
    if (field->object)
        return keep_as(field, array ? TRACE_HANDLES : TRACE_HANDLE,
                       output ? TRACE_CREATED : TRACE_INPUT);
    switch (field->kind) {
    case CALL_KIND_BUFFER:
    case CALL_KIND_TARGET_DISP:
        return keep_as(field, TRACE_BUFFER, TRACE_INPUT);
    case CALL_KIND_NEW_MEMORY:
        return keep_as(field, TRACE_BUFFER, TRACE_ALLOCATED);
    case CALL_KIND_TEXT:
    case CALL_KIND_DATAREP:
        return !output && keep_as(field, TRACE_TEXT, TRACE_INPUT);
    case CALL_KIND_FLAG:
        return keep_as(field, numbers, output ? TRACE_FLAG : TRACE_INPUT);
    case CALL_KIND_INDEX:
        return keep_as(field, numbers, array ? TRACE_INDICES : TRACE_INDEX);
    case CALL_KIND_STATUS:
        return call_has(id, CALL_KIND_SOURCE) && keep_as(field, TRACE_NUMBERS, TRACE_MATCHED);
    case CALL_KIND_WEIGHT:
    case CALL_KIND_ROOM:
    case CALL_KIND_LARGE_ROOM:
        return false;
    default:
        return call_kinds[field->kind].family == CALL_FAMILY_NUMBER && !output &&
               keep_as(field, numbers, TRACE_INPUT);
    }
}

static void add_fields(enum call_id id, bool inputs)
{
    struct trace_op *op = &ops[id];
    for (int i = 0; i < call_rows[id].parameter_count; i++) {
        const struct call_parameter *parameter = &call_rows[id].parameters[i];
        struct trace_field field = {parameter->name, .object = objects[parameter->kind],
                                    is_by_reference(parameter), i, parameter->kind};
        if (!describe_field(id, &field) || (field.role == TRACE_INPUT) != inputs)
            continue;
        op->fields[op->field_count++] = field;
        op->poll |= field.role == TRACE_FLAG || id == CALL_Testsome;
    }
}

static atomic_bool described;

static void describe_calls(void)
{
    for (enum call_id id = 0; id < CALL_ID_COUNT; id++) {
        if (!is_kept(id))
            continue;
        struct trace_op *op = &ops[id];
        op->name = call_rows[id].name;
        add_fields(id, true);
        op->input_count = op->field_count;
        add_fields(id, false);
        if (id == CALL_File_open || id == CALL_File_delete)
            op->fields[op->field_count++] = (struct trace_field){
                .name = "host", .type = TRACE_TEXT, .role = TRACE_HOST, .parameter = -1};
    }
    described = true;
}

const struct trace_op *trace_ops(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load_explicit(&described, memory_order_acquire))
        pthread_once(&once, describe_calls);
    return ops;
}

int trace_op_named(const char *name)
{
    const struct trace_op *all = trace_ops();
    for (int op = 0; op < TRACE_OP_COUNT; op++)
        if (all[op].name && strcmp(all[op].name, name) == 0)
            return op;
    return -1;
}

int trace_field_named(const struct trace_op *op, const char *name)
{
    for (int i = 0; i < op->field_count; i++)
        if (strcmp(op->fields[i].name, name) == 0)
            return i;
    return -1;
}

int trace_field_of_kind(const struct trace_op *op, enum call_kind kind)
{
    for (int i = 0; i < op->field_count; i++)
        if (op->fields[i].kind == kind)
            return i;
    return -1;
}
