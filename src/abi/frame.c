#include "abi/frame.h"

#include "abi/postponed.h"
#include "base/message.h"
#include "mpi/comm/comm.h"
#include "mpi/core/describe.h"
#include "mpi/datatype/datatype.h"
#include "mpi/object/info.h"
#include "mpi/object/object.h"

/* No error has this code, though a callback of the program may return any other. */
enum { POSTPONED = INT_MIN };

static int refuse_handle(int error_class, const char *what, const char *name, int handle, int null)
{
    if (handle == null)
        return mpi_error(error_class, "was given a null %s as %s", what, name);
    return mpi_error(error_class, "was given 0x%x as %s, which is no %s or has been freed",
                     (unsigned)handle, name, what);
}

static int check_argument(const struct call_parameter *parameter, intptr_t value)
{
    int handle = (int)value;
    const char *name = parameter->name;
    if (parameter->passing == CALL_POINTER)
        return value ? MPI_SUCCESS : mpi_error(MPI_ERR_ARG, "was given a null pointer as %s", name);
    switch (parameter->kind) {
    case CALL_KIND_COMM:
    case CALL_KIND_COMM_HANDLE:
        return comm_of(handle)
                   ? MPI_SUCCESS
                   : refuse_handle(MPI_ERR_COMM, "communicator", name, handle, MPI_COMM_NULL);
    case CALL_KIND_GROUP:
        return group_of(handle)
                   ? MPI_SUCCESS
                   : refuse_handle(MPI_ERR_GROUP, "group", name, handle, MPI_GROUP_NULL);
    case CALL_KIND_INFO:
        return handle == MPI_INFO_NULL || info_of(handle)
                   ? MPI_SUCCESS
                   : refuse_handle(MPI_ERR_INFO, "info object", name, handle, MPI_INFO_NULL);
    case CALL_KIND_WIN:
    case CALL_KIND_WIN_HANDLE:
        return handle_lookup(HANDLE_WIN, handle)
                   ? MPI_SUCCESS
                   : refuse_handle(MPI_ERR_WIN, "window", name, handle, MPI_WIN_NULL);
    case CALL_KIND_FILE:
        return handle_lookup(HANDLE_FILE, handle)
                   ? MPI_SUCCESS
                   : refuse_handle(MPI_ERR_FILE, "file", name, handle, 0);
    case CALL_KIND_TYPE_HANDLE:
        return datatype_find(handle, &(struct datatype *){NULL});
    default:
        return MPI_SUCCESS;
    }
}

static int file_error_handle(int handle)
{
    return handle_lookup(HANDLE_FILE, handle) ? handle : HANDLE_FILE_NULL;
}

/* What the arguments of a kind of call need. It is worked out at the first such call. */
struct plan {
    bool made;
    int8_t subject;   /* the first argument that is an object with an error handler, or -1 */
    uint16_t checked; /* a bit for each argument that check_argument may refuse */
};

static bool has_error_handler(enum call_kind kind)
{
    return kind == CALL_KIND_COMM || kind == CALL_KIND_COMM_HANDLE || kind == CALL_KIND_WIN ||
           kind == CALL_KIND_WIN_HANDLE || kind == CALL_KIND_FILE || kind == CALL_KIND_ANY_FILE;
}

/* Whether an array, a buffer or a text may be null depends on the other arguments. */
static bool is_checked(const struct call_parameter *parameter)
{
    enum call_kind kind = parameter->kind;
    enum call_family family = call_kinds[kind].family;
    if (parameter->passing == CALL_VALUE)
        return has_error_handler(kind) || kind == CALL_KIND_GROUP || kind == CALL_KIND_INFO ||
               kind == CALL_KIND_TYPE_HANDLE;
    return parameter->passing == CALL_POINTER &&
           (family == CALL_FAMILY_NUMBER || family == CALL_FAMILY_HANDLE ||
            family == CALL_FAMILY_RECORD);
}

static struct plan make_plan(const struct call_row *row)
{
    struct plan plan = {.made = true, .subject = -1};
    for (int i = row->parameter_count - 1; i >= 0; i--) {
        const struct call_parameter *parameter = &row->parameters[i];
        if (has_error_handler(parameter->kind) && parameter->direction != CALL_OUT)
            plan.subject = (int8_t)i;
        if (is_checked(parameter))
            plan.checked |= (uint16_t)(1U << i);
    }
    return plan;
}

static struct plan plan_of(enum call_id id)
{
    static struct plan plans[CALL_ID_COUNT];
    if (G_UNLIKELY(!plans[id].made))
        plans[id] = make_plan(&call_rows[id]);
    return plans[id];
}

/* The object that a call is about, whose handler gets its errors. */
static int error_handle_of(const struct call *call, int subject)
{
    const struct call_row *row = &call_rows[call->id];
    if (subject < 0) {
        bool about_files = row->class == CALL_CLASS_IO || call->id == CALL_Register_datarep;
        return about_files ? HANDLE_FILE_NULL : MPI_COMM_WORLD;
    }
    intptr_t value = call->arguments[subject];
    enum call_kind kind = row->parameters[subject].kind;
    bool of_file = kind == CALL_KIND_FILE || kind == CALL_KIND_ANY_FILE;
    if (row->parameters[subject].passing == CALL_POINTER) {
        if (!value)
            return of_file ? HANDLE_FILE_NULL : MPI_COMM_WORLD;
        value = of_file ? handle_of_file(*(MPI_File *)value) : *(const int *)value;
    }
    if (of_file)
        return file_error_handle((int)value);
    return call->id == CALL_File_open ? HANDLE_FILE_NULL : (int)value;
}

static void check_stage(const struct process *process, const struct call *call)
{
    if (process->stage == PROCESS_INITIALIZED || call_rows[call->id].class == CALL_CLASS_ANYTIME)
        return;
    if (process->stage == PROCESS_NEW && (call->id == CALL_Init || call->id == CALL_Init_thread))
        return;
    message_fatal("%s: %s was called %s", describe_caller(process, call->site),
                  call_rows[call->id].name,
                  process->stage == PROCESS_NEW ? "before MPI_Init" : "after MPI_Finalize");
}

static void begin_outermost(struct abi_frame *frame)
{
    struct process *process = frame->process;
    bool local = call_is_local(frame->call.id);
    if (!local)
        rank_reach_call(frame->call.site);
    frame->start = process->waited_until = engine_now();
    process->call = &frame->call;
    process->call_class = call_rows[frame->call.id].class;
    call_begin_event_emit(
        &(struct call_begin_event){process->rank->place.rank, &frame->call, frame->start});
    if (!local)
        process_begin_progress(process);
}

static void end_outermost(const struct abi_frame *frame, int code)
{
    struct process *process = frame->process;
    if (!call_is_local(frame->call.id))
        process_end_progress(process);
    sim_time now = engine_now();
    call_end_event_emit(&(struct call_end_event){process->rank->place.rank, &frame->call, code,
                                                 process->call_class, frame->start, now,
                                                 MIN(process->waited_until, now) - frame->start});
    process->call = NULL;
}

static void emit_inner(const struct abi_frame *frame, bool ended, int code)
{
    inner_call_event_emit(
        &(struct inner_call_event){frame->process->rank->place.rank, &frame->call, ended, code});
}

static struct process *calling_process(const char *name)
{
    if (G_UNLIKELY(!rank_current))
        message_fatal("%s was called outside any rank; start the program with `farside run`", name);
    return process_current();
}

int abi_enter(struct abi_frame *frame, const void *return_address)
{
    const struct call_row *row = &call_rows[frame->call.id];
    struct process *process = frame->process = calling_process(row->name);
    frame->from_program = rank_enter_simulator();
    frame->call.site = rank_call_site(return_address);
    check_stage(process, &frame->call);
    if (G_UNLIKELY(ranks_are_processes) && postponed_take(&frame->call))
        return POSTPONED;
    frame->outermost = !process->call;
    if (frame->outermost)
        begin_outermost(frame);
    else
        emit_inner(frame, false, MPI_SUCCESS);
    process->in_large_form = frame->call.large;
    frame->outer_error_handle = process->error_handle;
    struct plan plan = plan_of(frame->call.id);
    process->error_handle = error_handle_of(&frame->call, plan.subject);
    for (unsigned left = plan.checked; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        MPI_TRY(check_argument(&row->parameters[i], frame->call.arguments[i]));
    }
    return MPI_SUCCESS;
}

int abi_leave(struct abi_frame *frame, int code)
{
    struct process *process = frame->process;
    if (G_UNLIKELY(code == POSTPONED)) {
        rank_enter_program();
        return MPI_SUCCESS;
    }
    if (G_UNLIKELY(code != MPI_SUCCESS))
        code = object_raise_error(process->error_handle, code, &frame->call);
    process->error_handle = frame->outer_error_handle;
    if (frame->outermost)
        end_outermost(frame, code);
    else
        emit_inner(frame, true, code);
    if (frame->from_program)
        rank_enter_program();
    return code;
}

void abi_fail_unmodelled(const char *name, const void *return_address)
{
    const struct process *process = calling_process(name);
    rank_enter_simulator();
    message_fatal("%s: %s is not modelled\n"
                  "  `farside supports PROGRAM` lists all such calls of a program",
                  describe_caller(process, rank_call_site(return_address)), name);
}
