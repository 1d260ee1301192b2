#include "mpi/io/syscall.h"

#include "mpi/io/lock_mode.h"

static callback_function join_group, lock, transfer, unlock, finish;

void syscall_start(struct syscall *call, bool write, struct range range, struct callback done)
{
    call->write = write;
    call->done = done;
    call->whole = call->rest = range;
    call->start = engine_now();
    if (call->file->is_open)
        join_group(call);
    else
        file_open_late(call->file, CALLBACK(join_group, call));
}

static void join_group(void *arg)
{
    struct syscall *call = arg;
    lock_mode_join(call->file, CALLBACK(lock, call));
}

static bool needs_lock(const struct syscall *call)
{
    return !call->locked && call->file->shared->locks_calls;
}

/* A read's lock is shared. One of no bytes stands for it: it keeps nobody out, but takes the same
 * messages, and empties the client's cache. */
static struct range range_of_lock(const struct syscall *call)
{
    if (!call->write)
        return (struct range){0, 0};
    return file_rules(call->file->shared)->locks_whole_file ? (struct range){0, INT64_MAX}
                                                            : call->whole;
}

static void lock(void *arg)
{
    struct syscall *call = arg;
    if (needs_lock(call))
        storage_lock(call->file->shared->storage, file_place(call->file), range_of_lock(call),
                     CALLBACK(transfer, call));
    else
        transfer(call);
}

/* Returns false if a write does not fit. */
static bool access_storage(struct file *file, bool write, struct range range, struct callback done)
{
    if (file_has_own_part(file) && storage_size(file->storage) != file_size(file))
        storage_set_size(file->storage, file_size(file));
    if (!storage_access(file->storage, file_place(file), write ? STORAGE_WRITE : STORAGE_READ,
                        range, 0, done))
        return false;
    if (file_has_own_part(file) && storage_size(file->storage) > file_size(file))
        storage_set_size(file->shared->storage, storage_size(file->storage));
    return true;
}

/* A read that meets the end of the file is tried again for the rest, until it brings nothing. */
static void transfer(void *arg)
{
    struct syscall *call = arg;
    struct file *file = call->file;
    struct range range = {call->rest.begin, MIN(call->rest.end, call->rest.begin + INT_MAX)};
    int64_t reached = call->write ? range.end : MIN(range.end, file_size(file));
    call->rest.begin = reached > range.begin ? reached : call->rest.end;
    file->dirty |= call->write;
    if (!access_storage(file, call->write, range,
                        CALLBACK(range_is_empty(call->rest) ? unlock : transfer, call))) {
        call->error = ERRNO_MODEL_FULL;
        engine_soon(CALLBACK(unlock, call));
    }
}

static void unlock(void *arg)
{
    struct syscall *call = arg;
    if (needs_lock(call))
        storage_unlock(call->file->shared->storage, file_place(call->file), range_of_lock(call),
                       CALLBACK(finish, call));
    else
        finish(call);
}

static void finish(void *arg)
{
    struct syscall *call = arg;
    call->time += engine_now() - call->start;
    callback_run(call->done);
}
