/* Point-to-point lines, and the requests that they leave. */
#include "replay/import/ti/ti.h"

#include <mpi.h>

/* SMPI writes its MPI_UNDEFINED both for MPI_ANY_SOURCE and for MPI_PROC_NULL. */
enum { SMPI_ANY_TAG = -444, SMPI_PROC_NULL = -666 };

static struct ti_request *pending_at(const struct ti *ti, unsigned index)
{
    return &g_array_index(ti->rank->pending, struct ti_request, index);
}

static unsigned pending_count(const struct ti *ti)
{
    return ti->rank->pending ? ti->rank->pending->len : 0;
}

/* The oldest that fits, or -1. */
static int find_request(const struct ti *ti, int64_t source, int64_t destination, int64_t tag)
{
    bool other = tag < 0 && tag != SMPI_ANY_TAG;
    for (unsigned i = 0; i < pending_count(ti); i++) {
        const struct ti_request *request = pending_at(ti, i);
        if (other ? request->tag == TI_NOT_A_MESSAGE
                  : MAX(request->source, -1) == MAX(source, -1) && request->tag == tag &&
                        MAX(request->destination, -1) == MAX(destination, -1))
            return (int)i;
    }
    return -1;
}

int64_t ti_add_request(struct ti *ti, int64_t source, int64_t destination, int64_t tag)
{
    struct ti_rank *rank = ti->rank;
    if (!rank->pending)
        rank->pending = g_array_new(FALSE, FALSE, sizeof(struct ti_request));
    /* The trace does not say that a test succeeded, but the same request made again does. */
    int older = find_request(ti, source, destination, tag);
    if (older >= 0 && tag != TI_NOT_A_MESSAGE && pending_at(ti, (unsigned)older)->tested) {
        IMPORT(ti->import, CALL_Request_free,
               NUMBER(request, pending_at(ti, (unsigned)older)->number));
        g_array_remove_index(rank->pending, (unsigned)older);
    }
    if (rank->pending->len == 0)
        rank->last_request = rank->waited_any = 0;
    struct ti_request request = {source, destination, tag, ++rank->last_request, false};
    g_array_append_val(rank->pending, request);
    return request.number;
}

static bool is_nonblocking(int call)
{
    return call_has((enum call_id)call, CALL_KIND_REQUEST);
}

static void add_message(struct ti *ti, int call)
{
    bool receiving = call == CALL_Recv || call == CALL_Irecv;
    int count_field = ti->old ? 1 : 2;
    if (!ti->old && ti->field_count == 3)
        import_assume(ti->import,
                      "a send or receive with three fields is read as peer, tag, count");
    int64_t peer = ti_number(ti, 0), tag = ti->old ? 0 : ti_number(ti, 1);
    int64_t bytes = !receiving                       ? ti_bytes(ti, count_field, count_field + 1)
                    : ti_number(ti, count_field) < 0 ? TI_ANY_SIZE
                                                     : ti_room(ti, count_field, count_field + 1);
    int64_t partner = peer >= 0                             ? peer
                      : receiving && peer != SMPI_PROC_NULL ? MPI_ANY_SOURCE
                                                            : MPI_PROC_NULL;
    if (partner == MPI_ANY_SOURCE)
        import_assume(ti->import, "a receive from a negative rank is taken to be from any source");
    struct import_field fields[] = {{.name = receiving ? "source" : "dest", .value = partner},
                                    NUMBER(tag, tag == SMPI_ANY_TAG ? MPI_ANY_TAG : tag),
                                    NUMBER(count, bytes),
                                    NUMBER(request, 0)};
    if (is_nonblocking(call))
        fields[3].value =
            ti_add_request(ti, receiving ? peer : ti->index, receiving ? ti->index : peer, tag);
    import_add(ti->import, call, fields, 3U + is_nonblocking(call));
}

/* A buffered send needs nothing more of its sender. */
static void add_buffered(struct ti *ti, int call)
{
    add_message(ti, call);
    unsigned last = pending_count(ti) - 1;
    IMPORT(ti->import, CALL_Request_free, NUMBER(request, pending_at(ti, last)->number));
    g_array_remove_index(ti->rank->pending, last);
}

static void add_exchange(struct ti *ti, int call)
{
    int64_t destination = ti_number(ti, 1), source = ti_number(ti, 3);
    IMPORT(ti->import, call, NUMBER(sendcount, ti_bytes(ti, 0, 4)),
           NUMBER(dest, destination < 0 ? MPI_PROC_NULL : destination),
           NUMBER(recvcount, ti_room(ti, 2, 5)),
           NUMBER(source, source < 0 ? MPI_ANY_SOURCE : source));
}

/* As in SMPI, a line that fits no request does nothing: a test may have completed it. */
static void add_completion(struct ti *ti, int call)
{
    int index = ti->old ? (int)pending_count(ti) - 1
                        : find_request(ti, ti_number(ti, 0), ti_number(ti, 1), ti_number(ti, 2));
    if (index < 0 && call == CALL_Wait && !ti->rank->has_tested)
        import_omit(ti->import, "waits that fit no pending request are left out");
    ti->rank->has_tested |= call == CALL_Test;
    if (index < 0)
        return;
    struct ti_request *request = pending_at(ti, (unsigned)index);
    if (call == CALL_Test) {
        IMPORT(ti->import, call, NUMBER(request, request->number), NUMBER(flag, 0));
        request->tested = true;
    } else {
        IMPORT(ti->import, call, NUMBER(request, request->number));
        g_array_remove_index(ti->rank->pending, (unsigned)index);
    }
}

static void add_for_all(struct ti *ti, int call)
{
    unsigned count = pending_count(ti);
    g_autofree int64_t *numbers = g_new(int64_t, count);
    for (unsigned i = 0; i < count; i++)
        numbers[i] = pending_at(ti, i)->number;
    const struct import_field fields[] = {NUMBER(count, count), LIST(requests, numbers, count),
                                          NUMBER(flag, 0)};
    if (count > 0)
        import_add(ti->import, call, fields, call == CALL_Testall ? 3 : 2);
}

void ti_wait_all(struct ti *ti, int call)
{
    add_for_all(ti, call);
    if (ti->rank->pending)
        g_array_set_size(ti->rank->pending, 0);
}

static void add_wait_any(struct ti *ti, int call)
{
    import_assume(ti->import,
                  "waitAny and the tests of several requests apply to all pending ones");
    ti->rank->has_tested = true;
    if (call == CALL_Waitany && ++ti->rank->waited_any >= pending_count(ti))
        ti_wait_all(ti, CALL_Waitall);
    else
        add_for_all(ti, call);
}

static void refuse_persistent(struct ti *ti, int call)
{
    (void)call;
    error_set(ti->error, "SMPI does not write what a persistent request sends or receives; trace "
                         "the program with `farside run --trace`");
}

const struct ti_action ti_message_actions[] = {{"send", add_message, CALL_Send},
                                               {"recv", add_message, CALL_Recv},
                                               {"isend", add_message, CALL_Isend},
                                               {"irecv", add_message, CALL_Irecv},
                                               {"Ssend", add_message, CALL_Ssend},
                                               {"ISsend", add_message, CALL_Issend},
                                               {"bsend", add_buffered, CALL_Isend},
                                               {"ibsend", add_buffered, CALL_Isend},
                                               {"sendRecv", add_exchange, CALL_Sendrecv},
                                               {"wait", add_completion, CALL_Wait},
                                               {"test", add_completion, CALL_Test},
                                               {"waitall", ti_wait_all, CALL_Waitall},
                                               {"waitAny", add_wait_any, CALL_Waitany},
                                               {"testall", add_wait_any, CALL_Testall},
                                               {"testany", add_wait_any, CALL_Testall},
                                               {"testsome", add_wait_any, CALL_Testall},
                                               {"Start", refuse_persistent, 0},
                                               {"Startall", refuse_persistent, 0},
                                               {0}};
