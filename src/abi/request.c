/* Starting, completing and freeing requests; statuses. */
#include "abi/abi.h"
#include "abi/arguments.h"
#include "mpi/request/generalised.h"
#include "mpi/request/wait.h"
#include "mpi/request/watch.h"

static int check_request(MPI_Request handle)
{
    if (request_of(handle))
        return MPI_SUCCESS;
    if (handle == MPI_REQUEST_NULL)
        return mpi_error(MPI_ERR_REQUEST, "was given a null request");
    return mpi_error(MPI_ERR_REQUEST, "was given 0x%x, which is no request or has been freed",
                     (unsigned)handle);
}

static int check_requests(int count, const MPI_Request *handles)
{
    if (count < 0)
        return mpi_error(MPI_ERR_COUNT, "was given %d as its count of requests", count);
    MPI_TRY(argument_array(handles, count, "requests"));
    for (int i = 0; i < count; i++)
        if (handles[i] != MPI_REQUEST_NULL)
            MPI_TRY(check_request(handles[i]));
    return MPI_SUCCESS;
}

/* For the calls that a program repeats while the same requests are under way. */
static int check_repeated(struct request_list *list)
{
    list->watch = list->handles ? watch_follow(list->handles, list->count) : 0;
    return list->watch ? MPI_SUCCESS : check_requests(list->count, list->handles);
}

int abi_testany(int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status)
{
    struct request_list list = {count, requests, 0};
    MPI_TRY(check_repeated(&list));
    return wait_for_any(list, index, flag, status);
}

int abi_waitany(int count, MPI_Request *requests, int *index, MPI_Status *status)
{
    return abi_testany(count, requests, index, NULL, status);
}

int abi_test(MPI_Request *request, int *flag, MPI_Status *status)
{
    int index;
    return abi_testany(1, request, &index, flag, status);
}

int abi_wait(MPI_Request *request, MPI_Status *status)
{
    return abi_test(request, NULL, status);
}

int abi_testall(int count, MPI_Request *requests, int *flag, MPI_Status *statuses)
{
    struct request_list list = {count, requests, 0};
    MPI_TRY(flag ? check_repeated(&list) : check_requests(count, requests));
    MPI_TRY(argument_array(statuses, count, "statuses"));
    return wait_for_all(list, flag, statuses);
}

int abi_waitall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    return abi_testall(count, requests, NULL, statuses);
}

static int complete_some(struct request_list list, bool block, int *outcount, int *indices,
                         MPI_Status *statuses)
{
    MPI_TRY(check_repeated(&list));
    MPI_TRY(argument_array(indices, list.count, "indices"));
    MPI_TRY(argument_array(statuses, list.count, "statuses"));
    return wait_for_some(list, block, outcount, indices, statuses);
}

int abi_testsome(int incount, MPI_Request *requests, int *outcount, int *indices,
                 MPI_Status *statuses)
{
    return complete_some((struct request_list){incount, requests, 0}, false, outcount, indices,
                         statuses);
}

int abi_waitsome(int incount, MPI_Request *requests, int *outcount, int *indices,
                 MPI_Status *statuses)
{
    return complete_some((struct request_list){incount, requests, 0}, true, outcount, indices,
                         statuses);
}

int abi_request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
    MPI_TRY(check_requests(1, &request));
    return wait_peek(request, flag, status);
}

int abi_request_free(MPI_Request *request)
{
    MPI_TRY(check_request(*request));
    return request_free(request);
}

int abi_cancel(MPI_Request *handle)
{
    MPI_TRY(check_request(*handle));
    struct request *request = request_of(*handle);
    if (!request->active)
        return mpi_error(MPI_ERR_REQUEST, "was given a persistent request that is not active");
    if (request->type->cancel)
        return request->type->cancel(request);
    /* The standard lets a cancellation fail, but forbids even trying on these. */
    if (request->type->class == CALL_CLASS_COLL || request->type->class == CALL_CLASS_SETUP)
        return mpi_error(MPI_ERR_REQUEST, "cannot cancel a collective operation");
    return MPI_SUCCESS;
}

int abi_start(MPI_Request *request)
{
    MPI_TRY(check_request(*request));
    return request_start(request_of(*request));
}

int abi_startall(int count, MPI_Request *requests)
{
    MPI_TRY(check_requests(count, requests));
    for (int i = 0; i < count; i++)
        MPI_TRY(abi_start(&requests[i]));
    return MPI_SUCCESS;
}

int abi_grequest_start(MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn,
                       MPI_Grequest_cancel_function *cancel_fn, void *extra_state,
                       MPI_Request *request)
{
    *request = generalised_start(
        (struct generalised_functions){query_fn, free_fn, cancel_fn, extra_state});
    return MPI_SUCCESS;
}

/* MPICH's Fortran binding calls this after MPI_Grequest_start. */
ABI_EXPORT void MPII_Grequest_set_lang_f77(MPI_Request request)
{
    generalised_set_fortran(request);
}

int abi_grequest_complete(MPI_Request request)
{
    MPI_TRY(check_request(request));
    return generalised_complete(request);
}

static int check_status(const MPI_Status *status)
{
    if (status == MPI_STATUS_IGNORE)
        return mpi_error(MPI_ERR_ARG, "needs a status, and was given MPI_STATUS_IGNORE");
    return MPI_SUCCESS;
}

int abi_test_cancelled(const MPI_Status *status, int *flag)
{
    MPI_TRY(check_status(status));
    *flag = status_cancelled(status);
    return MPI_SUCCESS;
}

int abi_status_set_cancelled(MPI_Status *status, int flag)
{
    MPI_TRY(check_status(status));
    status_set_cancelled(status, flag);
    return MPI_SUCCESS;
}

G_STATIC_ASSERT(sizeof(MPI_Status) == MPI_F_STATUS_SIZE * sizeof(MPI_Fint));

int abi_status_c2f(const MPI_Status *c_status, MPI_Fint *f_status)
{
    MPI_TRY(check_status(c_status));
    memcpy(f_status, c_status, sizeof *c_status);
    return MPI_SUCCESS;
}

int abi_status_f2c(const MPI_Fint *f_status, MPI_Status *c_status)
{
    MPI_TRY(check_status(c_status));
    memcpy(c_status, f_status, sizeof *c_status);
    return MPI_SUCCESS;
}
