/* Point-to-point events, and requests. */
#include "replay/import/otf2/translate.h"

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

/* A buffered send needs nothing more of its sender. */
static void add_buffered(struct translation *t, const struct otf2_event *event)
{
    int64_t request = translation_request(t, KEY_REQUEST, UINT64_MAX);
    add_message(t, CALL_Isend, event, request);
    IMPORT(t->import, CALL_Request_free, NUMBER(request, request));
    g_array_append_val(t->free_requests, request);
}

/* The record is the same for every mode, and only its region tells them apart. */
static void add_send(struct translation *t, const struct otf2_event *event)
{
    bool synchronous =
        g_str_has_prefix(t->region, "MPI_Ssend") || g_str_has_prefix(t->region, "MPI_Issend");
    if (g_str_has_prefix(t->region, "MPI_Bsend") || g_str_has_prefix(t->region, "MPI_Ibsend")) {
        add_buffered(t, event);
    } else if (event->kind == OTF2_ISEND) {
        add_message(t, synchronous ? CALL_Issend : CALL_Isend, event,
                    translation_request(t, KEY_REQUEST, event->number));
    } else if (g_str_has_prefix(t->region, "MPI_Sendrecv")) {
        add_message(t, CALL_Isend, event, translation_request(t, KEY_REQUEST, UINT64_MAX));
        t->exchange = true;
    } else {
        add_message(t, synchronous ? CALL_Ssend : CALL_Send, event, 0);
    }
}

static void add_request(struct translation *t, const struct otf2_event *event)
{
    const struct otf2_event *outcome = event->outcome;
    if (!outcome)
        import_omit(t->import,
                    "requests of %s that never complete are left out, as only their end says what "
                    "they were for",
                    *t->region ? t->region : "MPI");
    else if (outcome->kind == OTF2_ICOLLECTIVE)
        translate_collective(t, outcome, event->number);
    else if (outcome->kind == OTF2_IRECEIVE)
        add_message(t, CALL_Irecv, outcome, translation_request(t, KEY_REQUEST, event->number));
}

void translate_message(struct translation *t, const struct otf2_event *event)
{
    switch (event->kind) {
    case OTF2_SEND:
    case OTF2_ISEND:
        if (!event->outcome || event->outcome->kind != OTF2_CANCELLED)
            add_send(t, event);
        break;
    case OTF2_RECEIVE:
        add_message(t, CALL_Recv, event, 0);
        break;
    case OTF2_REQUESTED:
        add_request(t, event);
        break;
    case OTF2_COLLECTIVE:
        translate_collective(t, event, 0);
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
