#include "mpi/request/request.h"

#include "mpi/request/watch.h"

void request_init(struct request *request, const struct request_type *type, int error_handle)
{
    struct process *owner = process_current();
    *request = (struct request){.type = type,
                                .owner = owner,
                                .error_handle = error_handle,
                                .site = owner->call ? owner->call->site : SITE_UNKNOWN,
                                .active = true,
                                .status = STATUS_EMPTY};
}

MPI_Request request_publish(struct request *request)
{
    return handle_create(HANDLE_REQUEST, request);
}

void request_complete(struct request *request)
{
    request->complete = true;
    request->completed_at = engine_now();
    watch_note_complete(request);
    if (request->released)
        request->type->destroy(request);
    else if (!request->countdown || --*request->countdown == 0)
        process_notify(request->owner);
}

sim_time request_take_cost(struct request *request)
{
    if (request->paid || !request->type->cost)
        return 0;
    request->paid = true;
    return request->type->cost(request);
}

void request_await(struct request *request)
{
    while (!request->complete)
        process_block((struct process_wait){request->type->describe, request});
}

int request_finish(struct request *request, MPI_Status *status)
{
    if (!request->finished) {
        request->finished = true;
        if (request->owner->call && call_rows[request->owner->call->id].class == CALL_CLASS_REQUEST)
            request->owner->call_class = request->type->class;
        process_waited_until(request->owner, request->peers_ready);
        sim_time cost = request_take_cost(request);
        if (cost > 0)
            rank_delay(cost, CAUSE_SOFTWARE);
        if (request->type->finish)
            request->status.MPI_ERROR = request->type->finish(request);
    }
    status_give(status, request->status);
    if (request->status.MPI_ERROR != MPI_SUCCESS)
        request->owner->error_handle = request->error_handle;
    return request->status.MPI_ERROR;
}

int request_wait(struct request *request, MPI_Status *status)
{
    request_await(request);
    int code = request_finish(request, status);
    request->type->destroy(request);
    return code;
}

int request_publish_or_wait(struct request *request, MPI_Request *handle, MPI_Status *status)
{
    if (!handle)
        return request_wait(request, status);
    *handle = request_publish(request);
    return MPI_SUCCESS;
}

int request_free(MPI_Request *handle)
{
    struct request *request = request_of(*handle);
    int code = MPI_SUCCESS;
    if (request->type->release)
        code = request->type->release(request, *handle);
    else
        handle_free(*handle);
    watch_forget(request);
    *handle = MPI_REQUEST_NULL;
    request->released = true;
    if (request->complete || !request->active)
        request->type->destroy(request);
    return code;
}

int request_retire(MPI_Request *handle, MPI_Status *status)
{
    struct request *request = request_of(*handle);
    int code = request_finish(request, status);
    watch_forget(request);
    request->active = false;
    int freed = request->type->start ? MPI_SUCCESS : request_free(handle);
    return code != MPI_SUCCESS ? code : freed;
}

int request_start(struct request *request)
{
    if (!request->type->start)
        return mpi_error(MPI_ERR_REQUEST, "was given a request that is not persistent");
    request->owner->error_handle = request->error_handle;
    if (request->active)
        return mpi_error(MPI_ERR_REQUEST, "was given a request that is already active");
    watch_forget(request);
    request_init(request, request->type, request->error_handle);
    request->owner->call_class = request->type->class;
    int code = request->type->start(request);
    request->active = code == MPI_SUCCESS;
    return code;
}
