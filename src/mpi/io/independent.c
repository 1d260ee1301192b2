/* Carries out one rank's access on its own: a lock if need be, and then the steps of a sieve. */
#include "mpi/io/kept.h"
#include "mpi/io/operation.h"

static callback_function lock, begin, next_step, copy_window, write_window, unlock, complete;

void io_independent_start(struct io_operation *operation)
{
    const struct file_shared *shared = operation->file->shared;
    operation->sieve = sieve_make(
        (struct sieve_input){&operation->footprint, operation->buffer.type, operation->write,
                             operation->nonblocking, &shared->hints, file_rules(shared)->sieving});
    operation->times.planning += io_operation_call_time(operation);
    engine_after(io_operation_call_time(operation), CAUSE_SOFTWARE, CALLBACK(lock, operation));
}

static void lock(void *arg)
{
    struct io_operation *operation = arg;
    struct file *file = operation->file;
    if (range_is_empty(operation->footprint.data)) {
        io_operation_conclude(operation);
        return;
    }
    operation->lock_asked = engine_now();
    operation->call =
        (struct syscall){.file = file, .locked = operation->sieve.locks || file->atomic};
    if (operation->call.locked)
        storage_lock(file->shared->storage, file_place(file), operation->footprint.span,
                     CALLBACK(begin, operation));
    else
        begin(operation);
}

static void move_payload(struct io_operation *operation)
{
    struct payload_part part = {&operation->buffer, &operation->footprint,
                                io_operation_movable(operation)};
    if (!range_is_empty(part.data))
        operation->error =
            kept_move(operation->write, operation->file->shared->host, &part, 1, false);
}

/* The real bytes move all at once, while the lock is held, so they are as atomic as it is. */
static void begin(void *arg)
{
    struct io_operation *operation = arg;
    operation->times.storage += engine_now() - operation->lock_asked;
    const struct file *file = operation->file;
    if (operation->write && operation->footprint.contiguous &&
        !storage_fits(file->storage ? file->storage : file->shared->storage,
                      operation->footprint.span))
        operation->error = ERRNO_MODEL_FULL;
    else if (operation->write)
        move_payload(operation);
    next_step(operation);
}

static void call_file_system(struct io_operation *operation, bool write, callback_function *then)
{
    syscall_start(&operation->call, write, operation->step.range, CALLBACK(then, operation));
}

static void next_step(void *arg)
{
    struct io_operation *operation = arg;
    struct sieve *sieve = &operation->sieve;
    if (!operation->error)
        operation->error = operation->call.error;
    if (operation->error || !sieve_next(sieve, &operation->step)) {
        unlock(operation);
        return;
    }
    if (io_window_event_wanted())
        io_window_event_emit(&(struct io_window_event){
            file_place(operation->file).rank, operation->path, operation->write, 0, 0,
            operation->step.range, range_length(operation->step.data), 1, sieve->reads_first,
            operation->request.site, engine_now()});
    if (sieve->method != SIEVE_WINDOWS)
        call_file_system(operation, operation->write, next_step);
    else if (!operation->write || sieve->reads_first)
        call_file_system(operation, false, copy_window);
    else
        copy_window(operation);
}

static void copy_window(void *arg)
{
    struct io_operation *operation = arg;
    int64_t bytes = range_length(operation->step.data);
    int64_t pieces = footprint_pieces(&operation->footprint, operation->step.data);
    sim_time time = io_copy_time(bytes, MAX(pieces, io_operation_memory_runs(operation, bytes)));
    operation->times.exchange += time;
    engine_after(time, CAUSE_SOFTWARE,
                 CALLBACK(operation->write ? write_window : next_step, operation));
}

static void write_window(void *arg)
{
    call_file_system(arg, true, next_step);
}

static void unlock(void *arg)
{
    struct io_operation *operation = arg;
    if (!operation->write)
        move_payload(operation);
    operation->lock_asked = engine_now();
    if (operation->call.locked)
        storage_unlock(operation->file->shared->storage, file_place(operation->file),
                       operation->footprint.span, CALLBACK(complete, operation));
    else
        complete(operation);
}

static void complete(void *arg)
{
    struct io_operation *operation = arg;
    operation->times.storage += engine_now() - operation->lock_asked + operation->call.time;
    io_operation_conclude(operation);
}
