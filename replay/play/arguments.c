#include "replay/play/arguments.h"

#include "mpi/comm/group.h"
#include "replay/play/objects.h"

#include <string.h>

/* Above the named allocations, and below the addresses that MPI makes up. */
#define UNNAMED_MEMORY (INT64_C(3) << 60)
/* So far apart that no block of one buffer is taken for a block of another. */
#define UNNAMED_STRIDE (INT64_C(1) << 56)

static bool statuses_wanted;

void arguments_want_statuses(void)
{
    statuses_wanted = true;
}

void *arguments_allocate(struct arguments *arguments, size_t count, size_t size)
{
    if (!arguments->arrays)
        arguments->arrays = g_ptr_array_new_with_free_func(g_free);
    void *memory = g_malloc0_n(count + 1, size);
    g_ptr_array_add(arguments->arrays, memory);
    return memory;
}

void arguments_refuse_unknown(const struct player *player, const struct arguments *arguments)
{
    if (arguments->unknown)
        player_fail(player, "has %s=%" G_GINT64_FORMAT ", which the rank has not created",
                    arguments->unknown->name, arguments->unknown_number);
}

__attribute__((cold)) static intptr_t unknown_handle(const struct player *player,
                                                     const struct trace_field *field,
                                                     int64_t number, struct arguments *arguments)
{
    arguments->unknown = field;
    arguments->unknown_number = number;
    /* Null would pass for these two. Others are refused if the call does not ignore them. */
    if ((field->object == TRACE_REQUEST || field->object == TRACE_INFO) && !player->record->failed)
        arguments_refuse_unknown(player, arguments);
    return trace_predefined_handle(field->object, 0);
}

static inline intptr_t handle_of(const struct player *player, const struct trace_field *field,
                                 int64_t number, struct arguments *arguments)
{
    if (number <= 0)
        return trace_predefined_handle(field->object, number);
    const int64_t *handle = map_find(&player->objects, object_key(field->object, number));
    return handle ? *handle : unknown_handle(player, field, number, arguments);
}

static inline intptr_t address_of(const struct player *owner, const int64_t *name)
{
    const int64_t *base = owner ? map_find(&owner->objects, object_key(OBJECT_MEMORY, name[0])) : 0;
    return (intptr_t)((base ? (uint64_t)*base : (uint64_t)name[0] << TRACE_OFFSET_BITS) +
                      (uint64_t)name[1]);
}

static intptr_t buffer_of(const struct player *player, int parameter, const int64_t *name)
{
    if (name[0] < TRACE_IN_PLACE || name[0] > TRACE_MOST_ALLOCATIONS)
        player_fail(player, "names allocation %" G_GINT64_FORMAT ", and the limit is %d", name[0],
                    TRACE_MOST_ALLOCATIONS);
    if (name[0] < 0)
        return (intptr_t)(name[0] == TRACE_BOTTOM ? MPI_BOTTOM : MPI_IN_PLACE);
    if (name[0] == TRACE_UNNAMED)
        return UNNAMED_MEMORY + parameter * UNNAMED_STRIDE;
    return address_of(player, name);
}

/* A displacement in a dynamic window lies in an allocation of the target. */
static intptr_t target_address(const struct player *player, enum call_id id,
                               const struct arguments *arguments, const int64_t *name)
{
    intptr_t target = arguments->words[call_find(id, CALL_KIND_TARGET)];
    MPI_Win window = (MPI_Win)arguments->words[call_find(id, CALL_KIND_WIN)];
    const struct player *owner = NULL;
    MPI_Group handle;
    if (PMPI_Win_get_group(window, &handle) == MPI_SUCCESS) {
        const struct group *group = group_of(handle);
        if (target >= 0 && target < group->size)
            owner =
                player->job
                    ->players[group_at(group, (int)target) - process_current()->job->first_rank];
        PMPI_Group_free(&handle);
    }
    return address_of(owner, name);
}

static void check_fits(const struct player *player, const struct trace_field *field, int64_t value)
{
    if (value != (int)value)
        player_fail(player, "has %s=%" G_GINT64_FORMAT ", which does not fit an int", field->name,
                    value);
}

static void *array_of(const struct player *player, const struct call *call,
                      const struct trace_field *field, const int64_t *list,
                      struct arguments *arguments)
{
    size_t size = call_element_size(call, field->parameter);
    /* Requests get a second half, for how they stood before the call. */
    void *array = arguments_allocate(arguments, (size_t)list[0] * (1U + field->by_reference), size);
    for (int64_t i = 0; i < list[0]; i++) {
        int64_t value = list[i + 1];
        if (field->type == TRACE_HANDLES)
            value = handle_of(player, field, value, arguments);
        if (size == 1) {
            ((char *)array)[i] = (char)value;
        } else if (size == sizeof(int)) {
            check_fits(player, field, value);
            ((int *)array)[i] = (int)value;
        } else {
            ((int64_t *)array)[i] = value;
        }
        if (field->by_reference)
            ((int *)array)[list[0] + i] = (int)value;
    }
    return array;
}

static void combine_nothing(void *in, void *inout, MPI_Count *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
}

/* For all three callbacks of a generalized request, whose work is the program's own. */
static int succeed(void)
{
    return MPI_SUCCESS;
}

static intptr_t default_of(enum call_kind kind, int64_t *cell)
{
    static char text[MPI_MAX_DATAREP_STRING + 1];
    switch (kind) {
    case CALL_KIND_STATUS:
        return (intptr_t)MPI_STATUS_IGNORE;
    case CALL_KIND_ARGC:
    case CALL_KIND_ARGV:
        return 0;
    case CALL_KIND_WEIGHT:
        return (intptr_t)MPI_UNWEIGHTED;
    case CALL_KIND_DATAREP:
        return (intptr_t)text;
    case CALL_KIND_USER_FN:
        return (intptr_t)combine_nothing;
    case CALL_KIND_QUERY_FN:
    case CALL_KIND_FREE_FN:
    case CALL_KIND_CANCEL_FN:
        return (intptr_t)succeed;
    default:
        return (intptr_t)cell;
    }
}

void arguments_set_values(const struct player *player, const struct trace_record *record,
                          struct arguments *arguments)
{
    const struct plan *plan = arguments->plan;
    const struct plan_input *input = plan->inputs;
    intptr_t *words = arguments->words;
    for (const void *end = plan->inputs + plan->ends[PLAN_INT]; input != end; input++) {
        words[input->parameter] = *plan_values(input, record);
        check_fits(player, &plan->op->fields[input->field], words[input->parameter]);
    }
    for (const void *end = plan->inputs + plan->ends[PLAN_WIDE_NUMBER]; input != end; input++)
        words[input->parameter] = *plan_values(input, record);
    for (const void *end = plan->inputs + plan->ends[PLAN_HANDLE]; input != end; input++) {
        const struct trace_field *field = &plan->op->fields[input->field];
        (field->by_reference ? arguments->cells : words)[input->parameter] =
            handle_of(player, field, *plan_values(input, record), arguments);
    }
    for (const void *end = plan->inputs + plan->ends[PLAN_BUFFER]; input != end; input++)
        words[input->parameter] = buffer_of(player, input->parameter, plan_values(input, record));
    for (const void *end = plan->inputs + plan->ends[PLAN_DISPLACEMENT]; input != end; input++) {
        const int64_t *name = plan_values(input, record);
        words[input->parameter] =
            name[0] > 0 ? target_address(player, (enum call_id)record->op, arguments, name)
                        : name[1];
    }
}

static bool has_right_length(const struct player *player, const struct call *call,
                             const struct trace_field *field, int64_t length)
{
    int64_t needed = field->type == TRACE_TEXT ? length : call_array_length(call, field->parameter);
    if (needed == length || (needed == 0 && !field->by_reference))
        return true;
    if (!player->record->failed)
        player_fail(player, "has %" G_GINT64_FORMAT " values in %s, and needs %" G_GINT64_FORMAT,
                    length, field->name, needed);
    return false;
}

/* Returns whether they are as long as the other arguments say. */
static bool set_lists(const struct player *player, const struct trace_record *record,
                      struct arguments *arguments)
{
    const struct plan *plan = arguments->plan;
    const struct call call = {(enum call_id)record->op, call_rows[record->op].has_large_form, 0,
                              arguments->words};
    const struct plan_input *first = plan->inputs + plan->ends[PLAN_LIST - 1];
    const struct plan_input *end = plan->inputs + plan->ends[PLAN_LIST];
    for (const struct plan_input *input = first; input != end; input++)
        arguments->words[input->parameter] = (intptr_t)array_of(
            player, &call, &plan->op->fields[input->field], plan_values(input, record), arguments);
    for (const struct plan_input *input = first; input != end; input++)
        if (!has_right_length(player, &call, &plan->op->fields[input->field],
                              *plan_values(input, record)))
            return false;
    return true;
}

static void add_statuses(enum call_id id, struct arguments *arguments)
{
    int statuses = call_find_made(id, CALL_KIND_STATUS), length = call_find(id, CALL_KIND_LENGTH);
    if (statuses >= 0)
        arguments->words[statuses] = (intptr_t)arguments_allocate(
            arguments, length < 0 ? 1 : (size_t)MAX(arguments->words[length], 0),
            sizeof(MPI_Status));
}

bool arguments_make(struct player *player, const struct trace_record *record,
                    struct arguments *arguments)
{
    const struct call_row *row = &call_rows[record->op];
    const struct plan *plan = arguments->plan = plan_of((enum call_id)record->op);
    arguments->arrays = NULL;
    arguments->unknown = NULL;
    for (int i = 0; i < plan->unset_count; i++) {
        int unset = plan->unset[i];
        arguments->cells[unset] = 0;
        arguments->words[unset] = default_of(row->parameters[unset].kind, &arguments->cells[unset]);
    }
    arguments_set_values(player, record, arguments);
    if (!set_lists(player, record, arguments)) {
        g_clear_pointer(&arguments->arrays, g_ptr_array_unref);
        return false;
    }
    if (statuses_wanted)
        add_statuses((enum call_id)record->op, arguments);
    return true;
}

void arguments_keep_only(struct arguments *arguments, int parameter, int64_t length,
                         const int64_t *indices, int64_t count)
{
    int *requests = (int *)arguments->words[parameter], *before = requests + length;
    for (int64_t i = 0; i < length; i++)
        requests[i] = MPI_REQUEST_NULL;
    for (int64_t i = 0; i < count; i++)
        requests[indices[i]] = before[indices[i]];
    memcpy(before, requests, (size_t)length * sizeof *before);
}

static void remember(struct player *player, unsigned kind, int64_t number, int64_t value)
{
    if (number > 0)
        *map_insert(&player->objects, object_key(kind, number)) = value;
}

static void remember_list(struct player *player, const struct trace_field *field,
                          const int64_t *list, const int *handles)
{
    for (int64_t i = 0; i < list[0]; i++)
        if (field->role == TRACE_CREATED || handles[i] != handles[list[0] + i])
            remember(player, field->object, list[i + 1], handles[i]);
}

/* A nonblocking call may read its arrays until it completes, so they go when its number is used
 * again. */
static void keep_arrays(struct player *player, int64_t request, struct arguments *arguments)
{
    int64_t *kept = map_insert(&player->objects, object_key(OBJECT_ARRAYS, request));
    if (*kept)
        g_ptr_array_unref((GPtrArray *)*kept);
    *kept = (intptr_t)g_steal_pointer(&arguments->arrays);
}

static void remember_changes(struct player *player, const struct trace_record *record,
                             struct arguments *arguments)
{
    const struct trace_op *op = arguments->plan->op;
    const int64_t *at = record->values;
    for (int i = 0; i < op->field_count; at += trace_field_width(&op->fields[i++], at)) {
        const struct trace_field *field = &op->fields[i];
        if (!field->by_reference && field->role != TRACE_ALLOCATED)
            continue;
        int64_t cell = arguments->cells[field->parameter];
        if (field->role == TRACE_ALLOCATED)
            remember(player, OBJECT_MEMORY, *at, cell);
        else if (field->type == TRACE_HANDLES)
            remember_list(player, field, at, (const int *)arguments->words[field->parameter]);
        else
            remember(player, field->object, *at, field->object == TRACE_FILE ? cell : (int)cell);
        if (field->role == TRACE_CREATED && field->object == TRACE_REQUEST && arguments->arrays)
            keep_arrays(player, *at, arguments);
    }
}

void arguments_finish(struct player *player, const struct trace_record *record,
                      struct arguments *arguments)
{
    if (arguments->plan->changes_objects)
        remember_changes(player, record, arguments);
    g_clear_pointer(&arguments->arrays, g_ptr_array_unref);
}
