/* Point-to-point and collective events. */
#include "replay/import/otf2/translate.h"

#include <mpi.h>
#include <string.h>

static void add_message(struct translation *t, int call, const struct otf2_event *event,
                        int64_t request)
{
    int64_t comm = translation_comm(t, event->object, &(int64_t){0});
    const struct import_field fields[] = {NUMBER(count, event->bytes), NUMBER(dest, event->peer),
                                          NUMBER(source, event->peer), NUMBER(tag, event->detail),
                                          NUMBER(comm, comm),          NUMBER(request, request)};
    translation_settle(t);
    import_add_some(t->import, call, fields, G_N_ELEMENTS(fields));
}

/* The record is the same for every blocking send, and only its region tells them apart. */
static void add_send(struct translation *t, const struct otf2_event *event)
{
    bool buffered = g_str_equal(t->region, "MPI_Bsend");
    if (!buffered && !g_str_has_prefix(t->region, "MPI_Sendrecv")) {
        add_message(t, g_str_equal(t->region, "MPI_Ssend") ? CALL_Ssend : CALL_Send, event, 0);
        return;
    }
    int64_t request = translation_request(t, KEY_REQUEST, UINT64_MAX);
    add_message(t, CALL_Isend, event, request);
    t->exchange = !buffered;
    if (buffered) {
        IMPORT(t->import, CALL_Request_free, NUMBER(request, request));
        g_array_append_val(t->free_requests, request);
    }
}

static int64_t own_block(const struct otf2_collective *collective, const struct otf2_event *event,
                         int64_t size)
{
    int64_t sent = (int64_t)event->bytes, received = (int64_t)event->received;
    if (collective->sent == OTF2_BLOCKS_AFTER)
        return (sent + received) / MAX(size + (collective->call == CALL_Scan ? 1 : -1), 1);
    return collective->sent == OTF2_BLOCKS_ONE       ? sent
           : collective->received == OTF2_BLOCKS_ONE ? received
                                                     : received / size;
}

/* All ranks must agree on a size, and their records need not, as with MPI_IN_PLACE. */
static int64_t agreed_block(struct translation *t, const struct otf2_event *event, int64_t size)
{
    const struct otf2_collective *collective = &otf2_collectives[event->detail];
    bool uneven = collective->even != collective->call;
    int64_t own = own_block(collective, event, size);
    if (size == 1)
        return own;
    int64_t *count = translation_entry(&t->state, KEY_COLLECTIVES, event->object, 0);
    uint64_t nth = (uint64_t)(*count += 1);
    int64_t *agreed =
        translation_entry(&t->facts, uneven ? KEY_BLOCK_SUM : KEY_BLOCK_MOST, event->object, nth);
    if (t->surveying)
        *agreed = uneven ? MIN(*agreed + own, INT64_MAX / 2) : MAX(*agreed, own);
    if (uneven)
        import_assume(t->import, "collectives with blocks of several sizes use the mean size");
    return uneven ? *agreed / size : *agreed;
}

static int nonblocking_twin(enum call_id call)
{
    const char *name = call_rows[call].name + strlen("MPI_");
    g_autofree char *twin = g_strdup_printf("MPI_I%c%s", g_ascii_tolower(*name), name + 1);
    return trace_op_named(twin);
}

/* Others, such as the making of a communicator, have no counterpart. */
static void add_collective(struct translation *t, const struct otf2_event *event, uint64_t id)
{
    if (event->detail >= OTF2_MPI_COLLECTIVES)
        return;
    int64_t size, comm = translation_comm(t, event->object, &size);
    int64_t bytes = agreed_block(t, event, size), unit = bytes % 8 ? 1 : 8;
    MPI_Datatype type = unit == 1 ? MPI_BYTE : MPI_INT64_T;
    enum call_id call = otf2_collectives[event->detail].even;
    bool blocking = event->kind == OTF2_COLLECTIVE;
    int64_t request = blocking ? 0 : translation_request(t, KEY_REQUEST, id);
    const struct import_field fields[] = {
        NUMBER(count, bytes / unit),     NUMBER(sendcount, bytes / unit),
        NUMBER(recvcount, bytes / unit), PREDEFINED(datatype, type),
        PREDEFINED(sendtype, type),      PREDEFINED(recvtype, type),
        NUMBER(root, event->peer),       NUMBER(comm, comm),
        NUMBER(request, request)};
    translation_settle(t);
    import_add_some(t->import, blocking ? (int)call : nonblocking_twin(call), fields,
                    G_N_ELEMENTS(fields));
}

/* One that never completes was cancelled. */
static void add_request(struct translation *t, const struct otf2_event *event)
{
    const struct otf2_event *outcome = event->outcome;
    if (!outcome)
        return;
    if (outcome->kind == OTF2_ICOLLECTIVE)
        add_collective(t, outcome, event->number);
    else
        add_message(t, CALL_Irecv, outcome, translation_request(t, KEY_REQUEST, event->number));
}

void translate_message(struct translation *t, const struct otf2_event *event)
{
    switch (event->kind) {
    case OTF2_SEND:
        add_send(t, event);
        break;
    case OTF2_ISEND:
        add_message(t, g_str_equal(t->region, "MPI_Issend") ? CALL_Issend : CALL_Isend, event,
                    translation_request(t, KEY_REQUEST, event->number));
        break;
    case OTF2_RECEIVE:
        add_message(t, CALL_Recv, event, 0);
        break;
    case OTF2_REQUESTED:
        add_request(t, event);
        break;
    case OTF2_COLLECTIVE:
        add_collective(t, event, 0);
        break;
    case OTF2_IRECEIVE:
    case OTF2_ICOLLECTIVE:
    case OTF2_COMPLETED:
        translation_wait(t, KEY_REQUEST, event->number);
        break;
    default:
        break;
    }
}
