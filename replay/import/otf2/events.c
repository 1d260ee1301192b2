#include "replay/import/otf2/archive.h"

/* The library sets the callbacks' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static int64_t offset_in(const struct otf2_archive *archive, OTF2_AttributeList *attributes)
{
    uint64_t offset;
    bool given = OTF2_AttributeList_TestAttributeByID(attributes, archive->offset_attribute) &&
                 OTF2_AttributeList_GetUint64(attributes, archive->offset_attribute, &offset) ==
                     OTF2_SUCCESS;
    return given && offset <= INT64_MAX / 4 ? (int64_t)offset : -1;
}

static int call_of_atomic(OTF2_RmaAtomicType type, uint64_t received)
{
    return type == OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP ? CALL_Compare_and_swap
           : received == 0                               ? CALL_Accumulate
           : received == 4 || received == 8              ? CALL_Fetch_and_op
                                                         : CALL_Get_accumulate;
}

/* Each row: OTF2's record, our kind, the record's own parameters, and what they become. */
/* clang-format off */
#define MESSAGE , uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes
#define AS_MESSAGE .object = comm, .peer = peer, .detail = tag, .bytes = bytes
#define COLLECTIVE , OTF2_CollectiveOp op, OTF2_CommRef comm, uint32_t root, uint64_t sent, uint64_t got
#define AS_COLLECTIVE .object = comm, .peer = root, .detail = op, .bytes = sent, .received = got
#define REMOTE , OTF2_RmaWinRef window, uint32_t peer
#define AS_REMOTE .object = window, .peer = peer
#define RECORDS(X) \
    X(Enter, ENTER, (, OTF2_RegionRef region), .object = region) \
    X(Leave, LEAVE, (, OTF2_RegionRef region), .object = region) \
    X(BufferFlush, PAUSE, (, OTF2_TimeStamp end), .number = end) \
    X(MeasurementOnOff, UNMODELLED, (, OTF2_MeasurementMode mode), \
      .what = mode == OTF2_MEASUREMENT_OFF ? "measurement was turned off for a while: the " \
      "trace is incomplete, and the gaps count as computing" : NULL) \
    X(RmaWaitChange, UNMODELLED, (, OTF2_RmaWinRef window), \
      .what = "waits for a window to change (RmaWaitChange) are left out") \
    X(IoAcquireLock, UNMODELLED, (, OTF2_IoHandleRef handle, OTF2_LockType type), \
      .what = "locks on files (IoAcquireLock) are left out") \
    X(IoChangeStatusFlags, UNMODELLED, (, OTF2_IoHandleRef handle, OTF2_IoStatusFlag status), \
      .what = "files keep the flags that they were opened with (IoChangeStatusFlags is left out)") \
    X(Unknown, UNMODELLED, (), .what = "records from a newer version of OTF2 are left out") \
    X(MpiSend, SEND, (MESSAGE), AS_MESSAGE) \
    X(MpiRecv, RECEIVE, (MESSAGE), AS_MESSAGE) \
    X(MpiIsend, ISEND, (MESSAGE, uint64_t id), AS_MESSAGE, .number = id) \
    X(MpiIrecv, IRECEIVE, (MESSAGE, uint64_t id), AS_MESSAGE, .number = id) \
    X(MpiIrecvRequest, REQUESTED, (, uint64_t id), .number = id) \
    X(MpiIsendComplete, COMPLETED, (, uint64_t id), .number = id) \
    X(MpiRequestCancelled, CANCELLED, (, uint64_t id), .number = id) \
    X(MpiCollectiveBegin, COLLECTIVE_BEGIN, (), .number = 0) \
    X(MpiCollectiveEnd, COLLECTIVE, (COLLECTIVE), AS_COLLECTIVE) \
    X(NonBlockingCollectiveRequest, REQUESTED, (, uint64_t id), .number = id) \
    X(NonBlockingCollectiveComplete, ICOLLECTIVE, (COLLECTIVE, uint64_t id), AS_COLLECTIVE, .number = id) \
    X(RmaWinCreate, WINDOW_CREATE, (, OTF2_RmaWinRef window), .object = window) \
    X(RmaWinDestroy, WINDOW_DESTROY, (, OTF2_RmaWinRef window), .object = window) \
    X(RmaCollectiveBegin, COLLECTIVE_BEGIN, (), .number = 0) \
    X(RmaCollectiveEnd, WINDOW_COLLECTIVE, (, OTF2_CollectiveOp op, OTF2_RmaSyncLevel level REMOTE, \
      uint64_t sent, uint64_t got), AS_REMOTE, .detail = op) \
    X(RmaGroupSync, GROUP_SYNC, (, OTF2_RmaSyncLevel level REMOTE), AS_REMOTE, .detail = level) \
    X(RmaRequestLock, LOCK, (REMOTE, uint64_t id, OTF2_LockType type), AS_REMOTE, .detail = type) \
    X(RmaAcquireLock, LOCK, (REMOTE, uint64_t id, OTF2_LockType type), AS_REMOTE, .detail = type) \
    X(RmaReleaseLock, UNLOCK, (REMOTE, uint64_t id), AS_REMOTE) \
    X(RmaSync, WINDOW_SYNC, (REMOTE, OTF2_RmaSyncType type), AS_REMOTE) \
    X(RmaPut, ONE_SIDED, (REMOTE, uint64_t bytes, uint64_t id), AS_REMOTE, .detail = CALL_Put, \
      .bytes = bytes, .number = id) \
    X(RmaGet, ONE_SIDED, (REMOTE, uint64_t bytes, uint64_t id), AS_REMOTE, .detail = CALL_Get, \
      .bytes = bytes, .number = id) \
    X(RmaAtomic, ONE_SIDED, (REMOTE, OTF2_RmaAtomicType type, uint64_t sent, uint64_t got, uint64_t id), \
      AS_REMOTE, .detail = (uint32_t)call_of_atomic(type, got), .bytes = got ? got : sent, .number = id) \
    X(RmaOpCompleteBlocking, ONE_SIDED_COMPLETE, (, OTF2_RmaWinRef window, uint64_t id), \
      .object = window, .number = id) \
    X(RmaOpCompleteNonBlocking, ONE_SIDED_COMPLETE, (, OTF2_RmaWinRef window, uint64_t id), \
      .object = window, .number = id) \
    X(RmaOpCompleteRemote, ONE_SIDED_COMPLETE, (, OTF2_RmaWinRef window, uint64_t id), \
      .object = window, .number = id) \
    X(IoCreateHandle, FILE_OPEN, (, OTF2_IoHandleRef handle, OTF2_IoAccessMode mode, \
      OTF2_IoCreationFlag creation, OTF2_IoStatusFlag status), .object = handle, .detail = creation, \
      .flags = status) \
    X(IoDuplicateHandle, FILE_DUPLICATE, (, OTF2_IoHandleRef old, OTF2_IoHandleRef handle, \
      OTF2_IoStatusFlag status), .object = handle, .peer = old, .flags = status) \
    X(IoDestroyHandle, FILE_CLOSE, (, OTF2_IoHandleRef handle), .object = handle) \
    X(IoDeleteFile, FILE_DELETE, (, OTF2_IoParadigmRef paradigm, OTF2_IoFileRef file), \
      .object = file, .detail = paradigm) \
    X(IoSeek, FILE_SEEK, (, OTF2_IoHandleRef handle, int64_t asked, OTF2_IoSeekOption whence, \
      uint64_t result), .object = handle, .bytes = result) \
    X(IoOperationBegin, FILE_ACCESS, (, OTF2_IoHandleRef handle, OTF2_IoOperationMode mode, \
      OTF2_IoOperationFlag flags, uint64_t bytes, uint64_t id), .object = handle, .detail = mode, \
      .flags = flags, .bytes = bytes, .number = id, .offset = offset_in(archive, attributes)) \
    X(IoOperationComplete, FILE_COMPLETE, (, OTF2_IoHandleRef handle, uint64_t bytes, uint64_t id), \
      .object = handle, .bytes = bytes, .number = id)
/* clang-format on */

#define UNWRAP(...) __VA_ARGS__
#define X(Record, name, parameters, ...) \
    static OTF2_CallbackCode on_##Record(OTF2_LocationRef location, OTF2_TimeStamp time, \
                                         uint64_t position, void *archive, \
                                         OTF2_AttributeList *attributes UNWRAP parameters) \
    { \
        struct otf2_event event = {.kind = OTF2_##name, .time = time, __VA_ARGS__}; \
        g_array_append_val(((struct otf2_archive *)archive)->events, event); \
        return OTF2_CALLBACK_SUCCESS; \
    }
RECORDS(X)
#undef X

/* MPI's requests and the operations on each file handle are numbered apart. */
static uint64_t series_of(const struct otf2_event *event)
{
    return event->kind >= OTF2_FILE_OPEN ? (uint64_t)event->object + 1 : 0;
}

static guint hash_request(const void *event)
{
    return g_int64_hash(&((const struct otf2_event *)event)->number) ^ (guint)series_of(event)
                                                                           << 16;
}

static gboolean is_same_request(const void *a, const void *b)
{
    const struct otf2_event *x = a, *y = b;
    return x->number == y->number && series_of(x) == series_of(y);
}

static void link_requests(GArray *events)
{
    g_autoptr(GHashTable) open = g_hash_table_new(hash_request, is_same_request);
    for (unsigned i = 0; i < events->len; i++) {
        struct otf2_event *event = &g_array_index(events, struct otf2_event, i), *request;
        enum otf2_event_kind kind = event->kind;
        bool ends = kind == OTF2_IRECEIVE || kind == OTF2_ICOLLECTIVE || kind == OTF2_COMPLETED ||
                    kind == OTF2_CANCELLED || kind == OTF2_FILE_COMPLETE;
        if (kind == OTF2_REQUESTED || kind == OTF2_ISEND || kind == OTF2_FILE_ACCESS)
            g_hash_table_add(open, event);
        else if (ends && g_hash_table_steal_extended(open, event, (void **)&request, NULL))
            request->outcome = event;
    }
}

bool otf2_read_events(struct otf2_archive *archive, int rank, GError **error)
{
    g_array_set_size(archive->events, 0);
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(
        archive->reader, g_array_index(archive->locations, uint64_t, rank));
    if (reader) {
        OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
#define X(Record, ...) OTF2_EvtReaderCallbacks_Set##Record##Callback(callbacks, on_##Record);
        RECORDS(X)
        OTF2_Reader_RegisterEvtCallbacks(archive->reader, reader, callbacks, archive);
        OTF2_EvtReaderCallbacks_Delete(callbacks);
        OTF2_Reader_ReadAllLocalEvents(archive->reader, reader, &(uint64_t){0});
        OTF2_Reader_CloseEvtReader(archive->reader, reader);
    }
    link_requests(archive->events);
    return !otf2_failure() || error_set(error, "%s: rank %d: cannot read its events: %s",
                                        archive->path, rank, otf2_failure());
}
