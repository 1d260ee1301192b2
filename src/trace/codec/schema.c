#include "trace/codec/schema.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* clang-format off */
#define FIELD(text, field_type) {.name = #text, .type = TRACE_##field_type, .parameter = -1}
#define MEMBER(text, member) \
    {.name = #text, .parameter = TRACE_POSIX_##member, \
     .type = TRACE_POSIX_##member >= TRACE_POSIX_PATH ? TRACE_TEXT : TRACE_NUMBER}
#define OTHER(text, form, ...) \
    {.name = text, .input_count = CALL_COUNT_OF(__VA_ARGS__), \
     .field_count = CALL_COUNT_OF(__VA_ARGS__), .fields = {CALL_EACH(form, __VA_ARGS__)}}
#define POSIX(op, text, ...) [TRACE_POSIX + POSIX_##op] = OTHER("posix_" text, MEMBER, __VA_ARGS__)
/* clang-format on */

static struct trace_op ops[TRACE_OP_COUNT] = {
    [TRACE_COMPUTE] = OTHER("compute", FIELD, (time, TIME), (speed, NUMBER), (flops, NUMBER)),
    [TRACE_SLEEP] = OTHER("sleep", FIELD, (time, TIME)),
    [TRACE_LOOP] = OTHER("loop", FIELD, (records, NUMBER), (times, NUMBER)),
    [TRACE_EXIT] = OTHER("exit", FIELD, (status, NUMBER)),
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
};

/* What each kind of parameter becomes. Kinds that are not listed are not kept. */
struct kind_rule {
    bool kept;
    enum trace_type type;
    enum trace_role role;
    enum trace_object object;
    bool by_reference;
};

#define PLAIN(kind, type) [CALL_KIND_##kind] = {true, TRACE_##type, TRACE_INPUT, 0, false}
#define HANDLE(kind, type, role, object, by_reference) \
    [CALL_KIND_##kind] = {true, TRACE_##type, TRACE_##role, TRACE_##object, by_reference}
#define OBJECT(kind, object) \
    HANDLE(kind, HANDLE, INPUT, object, false), HANDLE(kind##_REF, HANDLE, INPUT, object, true), \
        HANDLE(kind##_OUT, HANDLE, CREATED, object, true)

/* clang-format off */
static const struct kind_rule rules[CALL_KIND_TOTAL] = {
    PLAIN(INT, NUMBER), PLAIN(COUNT, NUMBER), PLAIN(AINT, NUMBER), PLAIN(EXTENT, NUMBER),
    PLAIN(UNIT, NUMBER), PLAIN(OFFSET, NUMBER), PLAIN(LARGE, NUMBER),
    PLAIN(INTS, NUMBERS), PLAIN(AINTS, NUMBERS), PLAIN(RANGES, NUMBERS), PLAIN(COUNTS, NUMBERS),
    PLAIN(DISPLS, NUMBERS), PLAIN(EXTENTS, NUMBERS), PLAIN(OLD_INTS, NUMBERS),
    PLAIN(OLD_AINTS, NUMBERS), PLAIN(IN_BUFFER, BUFFER), PLAIN(BUFFER, BUFFER), PLAIN(STRING, TEXT),
    OBJECT(COMM, COMM), OBJECT(GROUP, GROUP), OBJECT(INFO, INFO), OBJECT(WIN, WIN),
    OBJECT(FILE, FILE), OBJECT(TYPE, DATATYPE), OBJECT(OP, OP), OBJECT(REQUEST, REQUEST),
    HANDLE(ANY_COMM, HANDLE, INPUT, COMM, false),
    HANDLE(MESSAGE_REF, HANDLE, INPUT, REQUEST, true),
    HANDLE(MESSAGE_OUT, HANDLE, CREATED, REQUEST, true),
    HANDLE(TYPES, HANDLES, INPUT, DATATYPE, false),
    HANDLE(OLD_TYPES, HANDLES, INPUT, DATATYPE, false),
    HANDLE(TYPES_OUT, HANDLES, CREATED, DATATYPE, true),
    HANDLE(REQUESTS, HANDLES, INPUT, REQUEST, true),
};
/* clang-format on */

static bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static bool is_kept(enum call_id id)
{
    const struct call_row *row = &call_rows[id];
    for (int i = 0; i < row->parameter_count; i++)
        if (rules[row->parameters[i].kind].by_reference)
            return true;
    return !call_is_local(id) || id == CALL_Info_set || id == CALL_Info_delete ||
           id == CALL_Comm_set_info || id == CALL_Win_set_info || id == CALL_Abort;
}

static struct kind_rule result_rule(enum trace_type type, enum trace_role role)
{
    return (struct kind_rule){.kept = true, .type = type, .role = role};
}

static struct kind_rule rule_of(enum call_id id, const struct call_parameter *parameter)
{
    const char *name = parameter->name;
    if (same(name, "target_disp"))
        return rules[CALL_KIND_BUFFER];
    if (strstr(name, "weights") || same(name, "argc") || strncmp(name, "max_", 4) == 0)
        return (struct kind_rule){0};
    if (parameter->kind == CALL_KIND_INT_OUT && same(name, "flag"))
        return result_rule(TRACE_NUMBER, TRACE_FLAG);
    if (parameter->kind == CALL_KIND_INT_OUT && same(name, "index"))
        return result_rule(TRACE_NUMBER, TRACE_INDEX);
    if (same(name, "indices"))
        return result_rule(TRACE_NUMBERS, TRACE_INDICES);
    if (same(name, "baseptr"))
        return result_rule(TRACE_BUFFER, TRACE_ALLOCATED);
    if (same(name, "status") && trace_parameter_named(id, "source") >= 0)
        return result_rule(TRACE_NUMBERS, TRACE_MATCHED);
    return rules[parameter->kind];
}

static void add_fields(enum call_id id, bool inputs)
{
    const struct call_row *row = &call_rows[id];
    struct trace_op *op = &ops[id];
    for (int i = 0; i < row->parameter_count; i++) {
        struct kind_rule rule = rule_of(id, &row->parameters[i]);
        if (!rule.kept || (rule.role == TRACE_INPUT) != inputs)
            continue;
        op->fields[op->field_count++] = (struct trace_field){
            row->parameters[i].name, rule.type, rule.role, rule.object, rule.by_reference, i};
        op->poll |= rule.role == TRACE_FLAG || id == CALL_Testsome;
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
        if (all[op].name && same(all[op].name, name))
            return op;
    return -1;
}

int trace_field_named(const struct trace_op *op, const char *name)
{
    for (int i = 0; i < op->field_count; i++)
        if (same(op->fields[i].name, name))
            return i;
    return -1;
}

int trace_parameter_named(enum call_id call, const char *name)
{
    for (int i = 0; i < call_rows[call].parameter_count; i++)
        if (same(call_rows[call].parameters[i].name, name))
            return i;
    return -1;
}
