#include "replay/export/tracker.h"

#include "mpi/request/request.h"
#include "replay/play/arguments.h"
#include "trace/codec/map.h"

#include <string.h>

struct followed {
    struct tracked *operations;
    bool active;
};

struct rank_requests {
    struct map followed;     /* by handle */
    struct tracked *current; /* the messages of the running call */
    MPI_Request *given;      /* the requests of the running call, as they stood before it */
    int given_count;
};

static struct tracker tracker;
static struct rank_requests *ranks;
static uint64_t last_number;

void tracker_start(int count, struct tracker receiver)
{
    tracker = receiver;
    ranks = g_new0(struct rank_requests, (size_t)count);
    arguments_want_statuses();
}

static void free_operations(struct tracked *operation)
{
    for (struct tracked *next; operation; operation = next) {
        next = operation->next;
        if (operation->comm)
            comm_release(operation->comm);
        g_free(operation);
    }
}

static struct followed *followed_of(int rank, MPI_Request request)
{
    int64_t *entry = map_insert(&ranks[rank].followed, (uint32_t)request | UINT64_C(1) << 32);
    if (!*entry)
        *entry = (intptr_t)g_new0(struct followed, 1);
    return (struct followed *)*entry;
}

static void add_message(int rank, const struct call *call, bool sending)
{
    enum call_kind peer_kind = sending ? CALL_KIND_DEST : CALL_KIND_SOURCE;
    int peer = (int)call_argument(call, peer_kind);
    struct comm *comm = inspect_comm(call);
    if (!comm || !call_has(call->id, peer_kind) || peer == MPI_PROC_NULL ||
        peer >= comm->remote->size)
        return;
    bool both = call_has(call->id, CALL_KIND_DEST) && call_has(call->id, CALL_KIND_SOURCE);
    struct tracked *message = g_new(struct tracked, 1);
    *message =
        (struct tracked){.kind = sending ? TRACKED_SEND : TRACKED_RECEIVE,
                         .call = call->id,
                         .blocking = !call_has(call->id, CALL_KIND_REQUEST) && !both,
                         .comm = comm_hold(comm),
                         .peer = peer,
                         .tag = (int)call->arguments[inspect_side(call, CALL_KIND_TAG, sending)],
                         .bytes = inspect_bytes(call, sending, 0),
                         .next = ranks[rank].current};
    ranks[rank].current = message;
}

static void start_all(int rank, struct tracked *operation)
{
    for (; operation; operation = operation->next) {
        operation->number = ++last_number;
        tracker.started(rank, operation);
    }
}

static void complete_all(int rank, const struct tracked *operation, const MPI_Status *status)
{
    for (; operation; operation = operation->next) {
        struct tracked result = *operation;
        if (operation->kind == TRACKED_RECEIVE && status) {
            result.cancelled = status_cancelled(status);
            result.peer = status->MPI_SOURCE;
            result.tag = status->MPI_TAG;
            result.bytes = status_bytes(status);
        }
        tracker.completed(rank, &result, operation);
    }
}

void tracker_begin_call(int rank, const struct call *call)
{
    struct rank_requests *own = &ranks[rank];
    const struct call_row *row = &call_rows[call->id];
    if (row->class == CALL_CLASS_P2P && call->id != CALL_Probe && call->id != CALL_Iprobe) {
        add_message(rank, call, true);
        add_message(rank, call, false);
        if (!call_is(call->id, CALL_PERSISTENT) && call->id != CALL_Improbe)
            start_all(rank, own->current);
    }
    int requests = row->class == CALL_CLASS_REQUEST ? call_find(call->id, CALL_KIND_REQUEST) : -1;
    const struct call_parameter *given = requests < 0 ? NULL : &row->parameters[requests];
    if (given && given->passing != CALL_VALUE && given->direction != CALL_OUT) {
        own->given_count =
            given->passing == CALL_ARRAY ? (int)call_array_length(call, requests) : 1;
        own->given = g_memdup2((const void *)call->arguments[requests],
                               (size_t)own->given_count * sizeof *own->given);
    }
}

static void complete_request(int rank, MPI_Request request, const MPI_Status *status)
{
    struct followed *followed = followed_of(rank, request);
    if (followed->active)
        complete_all(rank, followed->operations, status);
    followed->active = false;
}

static void end_requests(int rank, const struct call *call)
{
    const struct rank_requests *own = &ranks[rank];
    const int *flag = (const int *)call_argument(call, CALL_KIND_FLAG);
    const int *indices = (const int *)call_argument(call, CALL_KIND_INDEX);
    const MPI_Status *statuses = (const MPI_Status *)call_argument(call, CALL_KIND_STATUS);
    int64_t count = own->given_count;
    if (call->id == CALL_Testsome || call->id == CALL_Waitsome)
        count = call_array_length(call, call_find(call->id, CALL_KIND_INDEX));
    else if (indices)
        count = *indices >= 0;
    for (int i = 0; i < count && (!flag || *flag) && call->id != CALL_Cancel; i++) {
        MPI_Request request = own->given[indices ? indices[i] : i];
        struct followed *followed = followed_of(rank, request);
        if (call->id == CALL_Start || call->id == CALL_Startall) {
            followed->active = true;
            start_all(rank, followed->operations);
        } else if (call->id != CALL_Request_free) {
            complete_request(rank, request, &statuses[i]);
        }
    }
}

struct tracked *tracker_follow(int rank, const struct call *call)
{
    struct tracked *operation = g_new(struct tracked, 1);
    *operation = (struct tracked){.kind = TRACKED_OTHER, .call = call->id, .number = ++last_number};
    return ranks[rank].current = operation;
}

void tracker_end_call(int rank, const struct call *call, int result)
{
    struct rank_requests *own = &ranks[rank];
    int made = call_find_made(call->id, CALL_KIND_REQUEST);
    if (result == MPI_SUCCESS && own->given) {
        end_requests(rank, call);
    } else if (result == MPI_SUCCESS && made >= 0) {
        struct followed *followed = followed_of(rank, *(const MPI_Request *)call->arguments[made]);
        free_operations(followed->operations);
        *followed =
            (struct followed){g_steal_pointer(&own->current), !call_is(call->id, CALL_PERSISTENT)};
    } else if (result == MPI_SUCCESS && own->current) {
        /* A matched probe stands for the receive that follows it. */
        bool missed =
            call->id == CALL_Improbe && !*(const int *)call_argument(call, CALL_KIND_FLAG);
        if (call->id == CALL_Improbe && !missed)
            start_all(rank, own->current);
        if (!missed)
            complete_all(rank, own->current,
                         (const MPI_Status *)call_argument(call, CALL_KIND_STATUS));
    }
    g_clear_pointer(&own->current, free_operations);
    g_clear_pointer(&own->given, g_free);
}
