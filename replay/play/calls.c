#include "replay/play/calls.h"

#include "mpi/io/io.h"
#include "replay/play/arguments.h"
#include "replay/play/invoke.h"
#include "replay/play/objects.h"

/* Errors come back to the replay, which can say where in the trace they are. */
static void return_errors(void)
{
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    PMPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

/* A trace that people write may leave MPI_Init out. */
static void initialize_for(const struct player *player, enum call_id id)
{
    if (call_rows[id].class == CALL_CLASS_ANYTIME || id == CALL_Init || id == CALL_Init_thread)
        return;
    if (process_current()->stage == PROCESS_FINALIZED)
        player_fail(player, "comes after MPI_Finalize");
    PMPI_Init(NULL, NULL);
    return_errors();
}

/* Types made by the large-count calls give their contents only to the large-count call. */
static int get_contents(const struct player *player, const struct trace_record *record,
                        struct arguments *arguments)
{
    MPI_Datatype type = (MPI_Datatype)arguments->words[0];
    MPI_Count integers, addresses, counts, parts;
    int combiner;
    MPI_TRY(PMPI_Type_get_envelope_c(type, &integers, &addresses, &counts, &parts, &combiner));
    if (*trace_record_role(record, TRACE_CREATED) != parts)
        player_fail(player, "must list %lld datatypes", (long long)parts);
    MPI_Datatype *types = arguments_allocate(arguments, (size_t)parts, sizeof *types);
    arguments->words[call_rows[record->op].parameter_count - 1] = (intptr_t)types;
    return PMPI_Type_get_contents_c(
        type, integers, addresses, counts, parts,
        arguments_allocate(arguments, (size_t)integers, sizeof(int)),
        arguments_allocate(arguments, (size_t)addresses, sizeof(MPI_Aint)),
        arguments_allocate(arguments, (size_t)counts, sizeof(MPI_Count)), types);
}

/* The rest of the trace goes on from the requests that completed then, so only they count now. */
static void keep_completed(const struct player *player, struct arguments *arguments,
                           const int64_t *indices, int64_t count)
{
    int64_t length = arguments->words[0];
    for (int64_t i = 0; i < count; i++)
        if (indices[i] < 0 || indices[i] >= length)
            player_fail(player, "completes request %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT,
                        indices[i], length);
    if (count > 0)
        arguments_keep_only(arguments, 1, length, indices, count);
}

static int complete_some(const struct player *player, const struct trace_record *record,
                         struct arguments *arguments, bool *found)
{
    const int64_t *wanted = trace_record_role(record, TRACE_INDICES);
    keep_completed(player, arguments, wanted + 1, wanted[0]);
    arguments->words[3] =
        (intptr_t)arguments_allocate(arguments, (size_t)MAX(arguments->words[0], 0), sizeof(int));
    int64_t done = 0;
    int count;
    do {
        MPI_TRY(invoke_call((enum call_id)record->op, arguments->words));
        count = (int)arguments->cells[2];
        done += MAX(count, 0);
    } while (count != MPI_UNDEFINED && done > 0 && done < wanted[0]);
    *found = done > 0 || (count == MPI_UNDEFINED && wanted[0] > 0);
    return MPI_SUCCESS;
}

/* An epoch that a test ended early is not there for the call that ended it in the recording. */
static int end_exposure(struct player *player, const struct trace_record *record,
                        struct arguments *arguments, bool *found)
{
    uint64_t key = object_key(OBJECT_EPOCH_OVER, record->values[0]);
    const int64_t *over = map_find(&player->objects, key);
    *found = true;
    if (!over || !*over) {
        MPI_TRY(invoke_call((enum call_id)record->op, arguments->words));
        *found = record->op == CALL_Win_wait || (int)arguments->cells[1];
    }
    if (over || trace_record_is_miss(record))
        *map_insert(&player->objects, key) = *found && trace_record_is_miss(record);
    return MPI_SUCCESS;
}

/* Makes the call end as it did, where the rest of the trace depends on that. Returns its flag. */
static const int64_t *apply_results(const struct player *player, const struct trace_record *record,
                                    struct arguments *arguments)
{
    const struct trace_op *op = arguments->plan->op;
    const int64_t *flag = NULL;
    for (int i = op->input_count; i < op->field_count; i++) {
        const struct trace_field *field = &op->fields[i];
        if (field->role == TRACE_CREATED)
            continue;
        const int64_t *values = trace_record_field(record, i);
        if (field->role == TRACE_FLAG) {
            flag = &arguments->cells[field->parameter];
        } else if (field->role == TRACE_INDEX && *values != MPI_UNDEFINED && !record->failed) {
            keep_completed(player, arguments, values, 1);
        } else if (field->role == TRACE_MATCHED && *values == 2) {
            enum call_id id = (enum call_id)record->op;
            arguments->words[call_find(id, CALL_KIND_SOURCE)] = values[1];
            arguments->words[call_find_last(id, CALL_KIND_TAG)] = values[2];
        } else if (field->role == TRACE_HOST && *values > 0) {
            g_autofree char *note = player_text(values);
            io_replay_note(note);
        }
    }
    return flag;
}

static int perform(struct player *player, const struct trace_record *record,
                   struct arguments *arguments, bool *found)
{
    enum call_id id = (enum call_id)record->op;
    const int64_t *flag = apply_results(player, record, arguments);
    switch (id) {
    case CALL_Type_get_contents:
    case CALL_Type_get_contents_c:
        return get_contents(player, record, arguments);
    case CALL_Testsome:
    case CALL_Waitsome:
        return complete_some(player, record, arguments, found);
    case CALL_Win_test:
    case CALL_Win_wait:
        return end_exposure(player, record, arguments, found);
    case CALL_Cancel:
    case CALL_Request_free:
        /* A test has completed it sooner than in the recording. */
        if ((int)arguments->cells[0] == MPI_REQUEST_NULL && record->values[0] > 0)
            return MPI_SUCCESS;
        break;
    case CALL_Improbe:
        /* It must leave the message for the probe that took it. */
        if (trace_record_is_miss(record)) {
            id = CALL_Iprobe;
            arguments->words[4] = (intptr_t)MPI_STATUS_IGNORE;
        }
        break;
    default:
        break;
    }
    MPI_TRY(invoke_call(id, arguments->words));
    *found = flag && (int)*flag;
    return MPI_SUCCESS;
}

G_GNUC_NO_INLINE static _Noreturn void refuse(const struct player *player, int code)
{
    char text[MPI_MAX_ERROR_STRING];
    const char *cause = mpi_error_message(code);
    if (!cause)
        PMPI_Error_string(code, text, &(int){0});
    player_fail(player, "%s%s", cause ? "" : "fails: ", cause ? cause : text);
}

/* Other ranks may have read their records over this one's since. */
G_GNUC_NO_INLINE static _Noreturn void refuse_plain(struct player *player, enum call_id id,
                                                    uint32_t site, int code)
{
    player->record = &(struct trace_record){.op = (int)id, .site = site};
    refuse(player, code);
}

bool calls_play(struct player *player, const struct trace_record *record)
{
    enum call_id id = (enum call_id)record->op;
    if (process_current()->stage != PROCESS_INITIALIZED)
        initialize_for(player, id);
    struct arguments arguments;
    if (!arguments_make(player, record, &arguments))
        return false;
    bool found = false;
    int code = perform(player, record, &arguments, &found);
    if (code != MPI_SUCCESS && (!record->failed || call_is_local(id))) {
        arguments_refuse_unknown(player, &arguments);
        refuse(player, code);
    }
    if (id == CALL_Init || id == CALL_Init_thread)
        return_errors();
    else if (arguments.plan->makes_window && !code)
        PMPI_Win_set_errhandler((MPI_Win)arguments.cells[call_rows[id].parameter_count - 1],
                                MPI_ERRORS_RETURN);
    arguments_finish(player, record, &arguments);
    return found;
}

bool calls_play_plain(struct player *player, const struct trace_record *record)
{
    /* A call has taken them before it lets another rank run, so one set stays in the cache. */
    static struct arguments arguments;
    enum call_id id = (enum call_id)record->op;
    uint32_t site = record->site;
    arguments.plan = plan_of(id);
    if (!arguments.plan->only_takes_values || record->failed || id == CALL_Win_wait ||
        process_current()->stage != PROCESS_INITIALIZED)
        return false;
    arguments.unknown = NULL;
    arguments_set_values(player, record, &arguments);
    if (arguments.unknown)
        return false;
    int code = invoke_call(id, arguments.words);
    if (G_UNLIKELY(code != MPI_SUCCESS))
        refuse_plain(player, id, site, code);
    return true;
}

void calls_forget(struct player *player)
{
    const struct map *objects = &player->objects;
    for (uint32_t i = 0; i < objects->capacity; i++)
        if (objects->entries[i].key % (1U << OBJECT_KIND_BITS) == OBJECT_ARRAYS)
            g_ptr_array_unref((GPtrArray *)objects->entries[i].value);
    map_clear(&player->objects);
}
