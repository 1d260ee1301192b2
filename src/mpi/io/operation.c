#include "mpi/io/operation.h"

#include "models/node/node.h"
#include "mpi/io/kept.h"

static struct pool operations = POOL_OF(struct io_operation);
static const struct request_type operation_type;

static int check_access(const struct file *file, const struct access_call *call, int64_t *bytes);
static int64_t find_offset(struct file *file, const struct access_call *call, int64_t etypes);
static struct io_operation *start(struct file *file, const struct access_call *call,
                                  const struct footprint *footprint);

int file_access(struct file *file, const struct access_call *call)
{
    int64_t bytes;
    struct footprint footprint;
    MPI_TRY(check_access(file, call, &bytes));
    int64_t offset = find_offset(file, call, bytes / file->view.unit);
    MPI_TRY(view_footprint(&file->view, offset, bytes, &footprint));
    if (!(call->flags & ACCESS_WRITE) && footprint.span.end > file_size(file))
        file_settle_size(file);
    bool individual = !(call->flags & (ACCESS_AT | ACCESS_SHARED));
    if (individual)
        file->pointer += range_length(footprint.data) / file->view.unit;

    struct io_operation *operation = start(file, call, &footprint);
    if (call->flags & ACCESS_SPLIT) {
        /* As in ROMIO, the first call does all the work, unless the library starts a request. */
        if (!operation->nonblocking)
            request_await(&operation->request);
        file->split = operation;
        return MPI_SUCCESS;
    }
    if (individual && !call->request && !operation->write && footprint.contiguous) {
        /* As with read(2), the pointer stops at the end of the file. */
        request_await(&operation->request);
        file->pointer =
            offset + divide_up(range_length(io_operation_movable(operation)), file->view.unit);
    }
    return request_publish_or_wait(&operation->request, call->request, call->status);
}

int file_access_end(struct file *file, unsigned flags, MPI_Status *status)
{
    if (!file->split || (file->split->flags ^ flags) & ACCESS_WRITE)
        return mpi_error(MPI_ERR_IO, "has no matching _begin call on %s", file->shared->path);
    struct io_operation *operation = g_steal_pointer(&file->split);
    return request_wait(&operation->request, status);
}

static int check_access(const struct file *file, const struct access_call *call, int64_t *bytes)
{
    const struct buffer *buffer = &call->buffer;
    *bytes = file->view.external ? buffer->count * datatype_external_size(buffer->type)
                                 : buffer_size(buffer);
    if (*bytes % file->view.unit != 0)
        return mpi_error(MPI_ERR_IO, "moves %lld bytes, which is not a whole number of etypes",
                         (long long)*bytes);
    if (call->flags & ACCESS_WRITE)
        MPI_TRY(file_check_writable(file));
    else if (file->shared->amode & MPI_MODE_WRONLY)
        return mpi_error(MPI_ERR_ACCESS, "cannot read %s, which is open with MPI_MODE_WRONLY",
                         file->shared->path);
    if (!(call->flags & ACCESS_SHARED))
        MPI_TRY(file_check_not_sequential(file));
    if (call->flags & ACCESS_SPLIT && file->split)
        return mpi_error(MPI_ERR_IO, "comes before the end of another split collective on %s",
                         file->shared->path);
    return MPI_SUCCESS;
}

static int64_t find_offset(struct file *file, const struct access_call *call, int64_t etypes)
{
    if (!(call->flags & ACCESS_SHARED))
        return call->flags & ACCESS_AT ? call->offset : file->pointer;
    bool ordered = call->flags & ACCESS_ALL;
    if (!ordered && etypes == 0)
        return 0;
    struct io_timer timer =
        ordered ? io_timer_start(file) : (struct io_timer){file->shared->path, engine_now()};
    int64_t offset =
        ordered ? pointer_advance_in_order(file, etypes) : pointer_advance(file, etypes);
    io_timer_stop(timer, MPI_SUCCESS);
    return offset;
}

static void convert_for_file(struct io_operation *operation, int64_t bytes)
{
    const struct buffer *memory = &operation->memory;
    operation->converted = true;
    bool needed = kept_needs_buffer(operation->write, bytes);
    operation->buffer = buffer_of_bytes(needed ? g_malloc0((size_t)bytes) : NULL, bytes);
    if (operation->write && operation->buffer.base) {
        g_autofree void *packed = buffer_snapshot(memory);
        datatype_to_external(memory->type, memory->count, packed, operation->buffer.base);
    }
    operation->times.exchange = io_copy_time(bytes, datatype_runs(memory->type, memory->count));
    rank_delay(operation->times.exchange, CAUSE_SOFTWARE);
}

static struct io_operation *start(struct file *file, const struct access_call *call,
                                  const struct footprint *footprint)
{
    struct io_operation *operation = pool_take(&operations);
    bool splits = call->flags & ACCESS_SPLIT && file_rules(file->shared)->splits_are_nonblocking;
    *operation = (struct io_operation){.in_queue.data = operation,
                                       .file = file,
                                       .path = file->shared->path,
                                       .flags = call->flags,
                                       .write = call->flags & ACCESS_WRITE,
                                       .nonblocking = call->request || splits,
                                       .memory = call->buffer,
                                       .buffer = call->buffer,
                                       .footprint = *footprint,
                                       .pieces = footprint_pieces(footprint, footprint->data),
                                       .start = engine_now()};
    request_init(&operation->request, &operation_type, file->handle);
    datatype_hold(call->buffer.type);
    if (operation->pieces && file->view.external)
        convert_for_file(operation, range_length(footprint->data));
    file->under_way++;
    if (operation->write)
        host_count_writes(file->shared->host, 1);
    if (!(call->flags & ACCESS_ALL)) {
        io_independent_start(operation);
        return operation;
    }
    g_queue_push_tail_link(&file->collectives, &operation->in_queue);
    if (file->collectives.length == 1)
        io_collective_start(operation);
    return operation;
}

/* The end: first in an event, and then as a request on the rank's fiber. */

static void start_collective(void *arg)
{
    struct io_operation *operation = arg;
    engine_set_site(operation->request.site);
    io_collective_start(operation);
}

static void emit_request(const struct io_operation *operation, int64_t bytes)
{
    io_request_event_emit(&(struct io_request_event){
        file_place(operation->file).rank, operation->path, operation->write,
        (operation->flags & ACCESS_ALL) != 0, operation->plan_id, operation->footprint.span, bytes,
        operation->pieces, operation->request.site, operation->start, engine_now(),
        operation->times});
}

void io_operation_conclude(struct io_operation *operation)
{
    struct file *file = operation->file;
    const struct datatype *type = operation->memory.type;
    int64_t bytes = operation->error ? 0 : range_length(io_operation_movable(operation));
    if (operation->write)
        host_count_writes(file->shared->host, -1);
    emit_request(operation, bytes);
    if (operation->converted)
        bytes = bytes / datatype_external_size(type) * type->size;
    status_set_bytes(&operation->request.status, bytes);

    if (operation->flags & ACCESS_ALL) {
        g_queue_unlink(&file->collectives, &operation->in_queue);
        if (file->collectives.head)
            engine_soon(CALLBACK(start_collective, file->collectives.head->data));
    }
    if (--file->under_way == 0)
        process_notify(file->process);
    request_complete(&operation->request);
}

static int describe(const void *subject, GString *text)
{
    const struct io_operation *operation = subject;
    if (operation->flags & ACCESS_ALL)
        return coll_describe_wait(operation->file->comm, text);
    g_string_append_printf(text, "a lock on %s", operation->path);
    return -1;
}

static void convert_from_file(struct io_operation *operation)
{
    const struct datatype *type = operation->memory.type;
    int64_t bytes = status_bytes(&operation->request.status), count = bytes / type->size;
    g_autofree void *packed = g_malloc((size_t)bytes);
    datatype_from_external(type, count, operation->buffer.base, packed);
    buffer_unpack(&operation->memory, (struct range){0, bytes}, packed);
}

static int finish(struct request *request)
{
    struct io_operation *operation = (struct io_operation *)request;
    if (operation->converted && !operation->write && operation->buffer.base)
        convert_from_file(operation);
    return host_error(operation->error, operation->write ? "write" : "read", operation->path);
}

static void destroy(struct request *request)
{
    struct io_operation *operation = (struct io_operation *)request;
    if (operation->converted)
        g_free(operation->buffer.base);
    datatype_release(operation->memory.type);
    pool_give(&operations, operation);
}

static const struct request_type operation_type = {
    .class = CALL_CLASS_IO, .describe = describe, .finish = finish, .destroy = destroy};

struct readable {
    int64_t file_size, bytes;
};

static bool count_readable(struct strided runs, void *context)
{
    struct readable *readable = context;
    for (int64_t i = 0, offset = runs.offset; i < runs.count; i++, offset += runs.stride) {
        readable->bytes += CLAMP(readable->file_size - offset, 0, runs.length);
        if (offset + runs.length > readable->file_size)
            return false;
    }
    return true;
}

struct range io_operation_movable(const struct io_operation *operation)
{
    const struct footprint *footprint = &operation->footprint;
    if (operation->write)
        return footprint->data;
    int64_t size = file_size(operation->file), begin = footprint->data.begin;
    if (footprint->ordered || size >= footprint->span.end)
        return (struct range){begin, footprint_position_of(footprint, size)};
    struct readable readable = {size, 0};
    footprint_walk(footprint, footprint->data, count_readable, &readable);
    return (struct range){begin, begin + readable.bytes};
}

sim_time io_copy_time(int64_t bytes, int64_t pieces)
{
    return MAX(node_copy_time(bytes, pieces),
               time_for_bytes(bytes, mpi.settings->io_pack_bandwidth));
}

int64_t io_operation_memory_runs(const struct io_operation *operation, int64_t bytes)
{
    const struct datatype *type = operation->buffer.type;
    if (type->dense)
        return 0;
    return 1 + (int64_t)((double)(bytes - 1) * (double)type->layout->runs / (double)type->size);
}
