#include "mpi/request/generalised.h"

#include "mpi/request/watch.h"

#include "mpi/core/callout.h"

struct generalised {
    struct request request;
    struct generalised_functions functions;
    bool fortran; /* then each function takes pointers, and gives its result through the last */
};

#define FORTRAN(function, ...) ((void (*)(void *, __VA_ARGS__))(void (*)(void))(function))

static bool is_fortran(const struct request *request)
{
    return ((const struct generalised *)request)->fortran;
}

static const struct generalised_functions *functions_of(const struct request *request)
{
    return &((const struct generalised *)request)->functions;
}

static int describe(const void *request, GString *text)
{
    g_string_append_printf(text, "MPI_Grequest_complete of the request that it started at %s",
                           site_describe(((const struct request *)request)->site));
    return -1;
}

static int query(struct request *request)
{
    const struct generalised_functions *functions = functions_of(request);
    int code = MPI_SUCCESS;
    if (functions->query && is_fortran(request))
        CALL_OUT(FORTRAN(functions->query, MPI_Status *, int *)(functions->state, &request->status,
                                                                &code));
    else if (functions->query)
        CALL_OUT(code = functions->query(functions->state, &request->status));
    request->finished = false; /* each call that finds it complete asks again */
    return code;
}

static int cancel(struct request *request)
{
    const struct generalised_functions *functions = functions_of(request);
    int code = MPI_SUCCESS, complete = request->complete;
    if (functions->cancel && is_fortran(request))
        CALL_OUT(FORTRAN(functions->cancel, int *, int *)(functions->state, &complete, &code));
    else if (functions->cancel)
        CALL_OUT(code = functions->cancel(functions->state, complete));
    return code;
}

/* The handle outlives MPI_Request_free, for the MPI_Grequest_complete that is still to come. */
static int release(struct request *request, MPI_Request handle)
{
    if (!request->complete)
        return MPI_SUCCESS;
    const struct generalised_functions *functions = functions_of(request);
    int code = MPI_SUCCESS;
    if (functions->free && is_fortran(request))
        CALL_OUT(FORTRAN(functions->free, int *)(functions->state, &code));
    else if (functions->free)
        CALL_OUT(code = functions->free(functions->state));
    handle_free(handle);
    return code;
}

static void destroy(struct request *request)
{
    g_free(request);
}

static const struct request_type generalised_type = {.class = CALL_CLASS_REQUEST,
                                                     .describe = describe,
                                                     .finish = query,
                                                     .cancel = cancel,
                                                     .release = release,
                                                     .destroy = destroy};

MPI_Request generalised_start(struct generalised_functions functions)
{
    struct generalised *generalised = g_new0(struct generalised, 1);
    request_init(&generalised->request, &generalised_type, MPI_COMM_WORLD);
    if (mpi.payload)
        generalised->functions = functions;
    return request_publish(&generalised->request);
}

void generalised_set_fortran(MPI_Request handle)
{
    struct request *request = request_of(handle);
    if (request && request->type == &generalised_type)
        ((struct generalised *)request)->fortran = true;
}

int generalised_complete(MPI_Request handle)
{
    struct request *request = request_of(handle);
    if (request->type != &generalised_type)
        return mpi_error(MPI_ERR_REQUEST, "was given a request that is not a generalised one");
    if (request->complete)
        return mpi_error(MPI_ERR_REQUEST, "was given a request that is already complete");
    request->complete = true;
    watch_note_complete(request);
    return request->released ? request_free(&handle) : MPI_SUCCESS;
}
