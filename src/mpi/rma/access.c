#include "mpi/rma/access.h"

#include "mpi/core/describe.h"
#include "mpi/datatype/predefined.h"
#include "mpi/rma/bounds.h"
#include "mpi/rma/cache.h"
#include "mpi/rma/check_hooks.h"
#include "mpi/rma/epoch.h"
#include "mpi/rma/poll_loop.h"

/* An access whose arguments have been checked. */
struct resolved {
    struct buffer source, remote, result, compare;
    MPI_Op op;
    int64_t bytes_out, bytes_back;
};

static struct pool requests = POOL_OF(struct rma_request);

static int describe_request(const void *request, GString *text)
{
    int target = ((const struct rma_request *)request)->target;
    g_string_append_printf(text, "an operation on rank %d's window", describe_rank(target));
    return target;
}

static int finish_request(struct request *request)
{
    if (((struct rma_request *)request)->check)
        check_on_request_finished((struct rma_request *)request);
    return MPI_SUCCESS;
}

static void destroy_request(struct request *request)
{
    if (((struct rma_request *)request)->check)
        check_on_request_dropped((struct rma_request *)request);
    pool_give(&requests, request);
}

static const struct request_type request_type = {.class = CALL_CLASS_RMA,
                                                 .describe = describe_request,
                                                 .finish = finish_request,
                                                 .destroy = destroy_request};

static struct rma_request *publish_request(const struct rma_window *window, MPI_Request *handle)
{
    struct rma_request *request = pool_take(&requests);
    request_init(&request->request, &request_type, window->handle);
    request->check = NULL;
    *handle = request_publish(&request->request);
    return request;
}

static int resolve_data(const struct access *access, struct access_data data, struct buffer *buffer)
{
    return buffer_resolve_for(access->target.rank, data.base, data.count, data.type, buffer);
}

static int resolve_compare(const struct access *access, struct resolved *resolved)
{
    const struct predefined *type = predefined_of(resolved->remote.type->element);
    if (!type || type->family < FAMILY_BYTE || type->family > FAMILY_INTEGER)
        return mpi_error(MPI_ERR_TYPE, "needs an integer, logical or byte type, not %s",
                         datatype_describe(resolved->remote.type));
    resolved->op = MPI_OP_NULL;
    return buffer_resolve_for(access->target.rank, access->compare, 1, access->target.type,
                              &resolved->compare);
}

static int require_same_element(const struct buffer *local, const struct buffer *remote)
{
    if (!local->type || buffer_size(local) == 0 || local->type->element == remote->type->element)
        return MPI_SUCCESS;
    const struct datatype *here = datatype_of(local->type->element);
    const struct datatype *there = datatype_of(remote->type->element);
    return mpi_error(MPI_ERR_TYPE,
                     "needs one predefined type on both sides, but has %s at the "
                     "origin and %s at the target",
                     here ? datatype_describe(here) : "several",
                     there ? datatype_describe(there) : "several");
}

static int resolve_operation(const struct access *access, struct resolved *resolved)
{
    if (access->kind >= RMA_FETCH_AND_OP && datatype_is_derived(resolved->remote.type))
        return mpi_error(MPI_ERR_TYPE, "needs a predefined type");
    if (access->kind == RMA_COMPARE_AND_SWAP)
        return resolve_compare(access, resolved);
    enum op_use use = access->kind == RMA_ACCUMULATE ? OP_FOR_ACCUMULATE : OP_FOR_FETCH;
    struct op op;
    MPI_TRY(op_resolve(access->op, access->target.type, use, &op));
    resolved->op = op.handle;
    MPI_TRY(require_same_element(&resolved->source, &resolved->remote));
    return require_same_element(&resolved->result, &resolved->remote);
}

static int resolve_buffers(const struct access *access, struct resolved *resolved)
{
    if (access->target.count < 0)
        return mpi_error(MPI_ERR_COUNT, "was given a negative target count, %" PRId64,
                         access->target.count);
    resolved->remote.count = access->target.count;
    MPI_TRY(datatype_resolve(access->target.type, &resolved->remote.type));
    if (access->kind != RMA_GET && access->op != MPI_NO_OP) {
        MPI_TRY(resolve_data(access, access->source, &resolved->source));
        resolved->bytes_out = buffer_size(&resolved->source);
    }
    if (access->kind != RMA_PUT && access->kind != RMA_ACCUMULATE)
        MPI_TRY(resolve_data(access, access->result, &resolved->result));
    return access->kind >= RMA_ACCUMULATE ? resolve_operation(access, resolved) : MPI_SUCCESS;
}

static int match_sizes(struct resolved *resolved)
{
    int64_t remote;
    if (__builtin_mul_overflow(resolved->remote.count, resolved->remote.type->size, &remote))
        return mpi_error(MPI_ERR_COUNT, "was given a target count whose size overflows");
    if (resolved->bytes_out > remote)
        return mpi_error(MPI_ERR_TRUNCATE,
                         "sends %" PRId64 " bytes, but the target count and type hold %" PRId64,
                         resolved->bytes_out, remote);
    if (!resolved->result.type)
        return MPI_SUCCESS;
    if (remote > buffer_size(&resolved->result))
        return mpi_error(MPI_ERR_TRUNCATE,
                         "fetches %" PRId64
                         " bytes, but the count and type at the origin hold %" PRId64,
                         remote, buffer_size(&resolved->result));
    resolved->bytes_back = remote;
    return MPI_SUCCESS;
}

static int locate(const struct rma_window *window, const struct access *access,
                  struct resolved *resolved)
{
    const struct rma_window *target = window_member(window, access->target.rank);
    resolved->remote.owner = rank_at(target->place.rank);
    enum bounds_use use = !resolved->bytes_out      ? BOUNDS_READ
                          : access->kind == RMA_PUT ? BOUNDS_WRITE
                                                    : BOUNDS_UPDATE;
    if (window_is_dynamic(window))
        rma_address_event_emit(&(struct rma_address_event){window->place.rank, target->place.rank,
                                                           access->target.displacement});
    return bounds_locate(target, access->target.displacement, use, &resolved->remote);
}

static struct buffer held(struct buffer buffer)
{
    if (buffer.type)
        datatype_hold(buffer.type);
    return buffer;
}

static void launch(struct rma_window *window, const struct access *access,
                   const struct resolved *resolved)
{
    int depth = (int)MIN(mpi.settings->rma_queue_depth, INT_MAX);
    if (window->pending - window->riding >= depth)
        operations_drain(window, window->pending - 1);
    struct rma_operation *operation = operation_new(access->kind, window, access->target.rank);
    operation->source = held(resolved->source);
    operation->remote = held(resolved->remote);
    operation->result = held(resolved->result);
    operation->op = resolved->op;
    operation->bytes_out = resolved->bytes_out;
    operation->bytes_back = resolved->bytes_back;
    operation->turn = operation_is_atomic(operation) && !window->unordered ? TURN_NEXT : TURN_ANY;
    if (operation->bytes_out <= POOLED_BYTES)
        payload_keep(operation);
    if (resolved->compare.type)
        buffer_pack(&resolved->compare, (struct range){0, resolved->bytes_back},
                    operation->small + SMALL_BYTES);
    if (access->request) {
        operation->request = publish_request(window, access->request);
        operation->request->target = operation->target->place.rank;
    }
    window->unflushed++;
    poll_loop_note_operation(operation);
    if (mpi.check)
        check_on_operation(operation, &resolved->compare);
    if (!mpi.settings->rma_cache || !cache_take(operation))
        operation_send(operation);
}

int access_start(struct rma_window *window, const struct access *access)
{
    struct resolved resolved = {0};
    /* Which target comes next cannot be foreseen, so these misses overlap with the checks. */
    fetch_line(peers_home(&window->peers, access->target.rank));
    if ((unsigned)access->target.rank < (unsigned)window->shared->size)
        fetch_line(window_member(window, access->target.rank));
    MPI_TRY(resolve_buffers(access, &resolved));
    MPI_TRY(window_check_rank(window, access->target.rank));
    if (access->target.rank != MPI_PROC_NULL) {
        MPI_TRY(access->request ? epoch_require_request_access(window, access->target.rank)
                                : epoch_require_access(window, access->target.rank, false));
        MPI_TRY(match_sizes(&resolved));
        if (resolved.bytes_out || resolved.bytes_back) {
            MPI_TRY(locate(window, access, &resolved));
            if (window->epoch == EPOCH_AFTER_FENCE)
                window->epoch = EPOCH_FENCE;
            launch(window, access, &resolved);
            return MPI_SUCCESS;
        }
    }
    if (access->request)
        request_complete(&publish_request(window, access->request)->request);
    return MPI_SUCCESS;
}
