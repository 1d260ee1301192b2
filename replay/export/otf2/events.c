/* OTF2, with the records that Score-P writes for the same calls. */
#include "replay/export/otf2/events.h"

#include "base/message.h"
#include "event/rank.h"
#include "replay/export/export.h"
#include "trace/codec/schema.h"

static int rank_count;
static int *open_regions; /* by rank: the operation that it is in, plus 1 */
static sim_time last_burst_end;

static void on_start(int rank, struct tracked *message)
{
    OTF2_CommRef comm = archive_comm(message->comm);
    uint32_t peer = (uint32_t)message->peer, tag = (uint32_t)message->tag;
    bool waited_for = call_has(message->call, CALL_KIND_REQUEST);
    if (message->kind == TRACKED_SEND && waited_for)
        OTF2_EvtWriter_MpiIsend(OTF2_NOW(rank), peer, comm, tag, (uint64_t)message->bytes,
                                message->number);
    else if (message->kind == TRACKED_SEND)
        OTF2_EvtWriter_MpiSend(OTF2_NOW(rank), peer, comm, tag, (uint64_t)message->bytes);
    else if (waited_for)
        OTF2_EvtWriter_MpiIrecvRequest(OTF2_NOW(rank), message->number);
}

static void on_completion(int rank, const struct tracked *done, const struct tracked *posted)
{
    (void)posted;
    bool waited_for = call_has(done->call, CALL_KIND_REQUEST);
    enum call_class class = call_rows[done->call].class;
    const uint64_t *details = done->details;
    uint32_t peer = (uint32_t)done->peer, tag = (uint32_t)done->tag;
    if (class == CALL_CLASS_RMA)
        events_rma_complete(rank, done);
    else if (class == CALL_CLASS_IO)
        events_io_complete(rank, done);
    else if (class == CALL_CLASS_COLL)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(OTF2_NOW(rank), (OTF2_CollectiveOp)details[0],
                                                     (OTF2_CommRef)details[1], (uint32_t)details[2],
                                                     details[3], details[4], done->number);
    else if (done->kind == TRACKED_SEND && waited_for)
        OTF2_EvtWriter_MpiIsendComplete(OTF2_NOW(rank), done->number);
    else if (done->cancelled)
        OTF2_EvtWriter_MpiRequestCancelled(OTF2_NOW(rank), done->number);
    else if (done->kind == TRACKED_RECEIVE && waited_for)
        OTF2_EvtWriter_MpiIrecv(OTF2_NOW(rank), peer, archive_comm(done->comm), tag,
                                (uint64_t)done->bytes, done->number);
    else if (done->kind == TRACKED_RECEIVE)
        OTF2_EvtWriter_MpiRecv(OTF2_NOW(rank), peer, archive_comm(done->comm), tag,
                               (uint64_t)done->bytes);
}

/* -1 for one that OTF2 has no record for. */
static int collective_of(const struct call *call)
{
    enum call_id id = call_blocking_twin(call->id);
    for (int op = 0; op < OTF2_MPI_COLLECTIVES; op++)
        if (otf2_collectives[op].call == id)
            return inspect_comm(call) && !comm_is_inter(inspect_comm(call)) ? op : -1;
    return -1;
}

static uint64_t size_of(const struct call *call, int op, bool sent)
{
    const struct comm *comm = inspect_comm(call);
    int rank = comm->rank, size = comm_size(comm), own = op == OTF2_COLLECTIVE_OP_SCAN;
    enum otf2_blocks blocks = sent ? otf2_collectives[op].sent : otf2_collectives[op].received;
    if (blocks == OTF2_BLOCKS_NONE ||
        (blocks == OTF2_BLOCKS_ROOT && call_argument(call, CALL_KIND_ROOT) != rank))
        return 0;
    int counts = inspect_side(call, CALL_KIND_COUNT, sent);
    int64_t bytes = 0;
    /* MPI_Reduce_scatter sends what its recvcounts list, and gets its own block from each rank. */
    bool listed = op == OTF2_COLLECTIVE_OP_REDUCE_SCATTER
                      ? sent
                      : counts >= 0 && call_rows[call->id].parameters[counts].passing == CALL_ARRAY;
    if (blocks != OTF2_BLOCKS_ONE && listed)
        for (int peer = 0; peer < size; peer++)
            bytes += inspect_block(call, sent, peer);
    else
        bytes =
            inspect_block(call, sent, rank) * (blocks == OTF2_BLOCKS_ONE     ? 1
                                               : blocks == OTF2_BLOCKS_AFTER ? size - rank - 1 + own
                                               : blocks == OTF2_BLOCKS_BEFORE ? rank + own
                                                                              : size);
    return (uint64_t)bytes;
}

static void end_collective(int rank, const struct call *call, int op)
{
    OTF2_CommRef comm = archive_comm(inspect_comm(call));
    uint32_t root = call_has(call->id, CALL_KIND_ROOT)
                        ? (uint32_t)call_argument(call, CALL_KIND_ROOT)
                        : OTF2_COLLECTIVE_ROOT_NONE;
    uint64_t details[] = {(uint64_t)op, comm, root, size_of(call, op, true),
                          size_of(call, op, false)};
    if (!call_has(call->id, CALL_KIND_REQUEST)) {
        OTF2_EvtWriter_MpiCollectiveEnd(OTF2_NOW(rank), (OTF2_CollectiveOp)op, comm, root,
                                        details[3], details[4]);
        return;
    }
    struct tracked *operation = tracker_follow(rank, call);
    memcpy(operation->details, details, sizeof details);
    OTF2_EvtWriter_NonBlockingCollectiveRequest(OTF2_NOW(rank), operation->number);
}

static void on_call_begin(const struct call_begin_event *event, void *context)
{
    (void)context;
    const struct call *call = event->call;
    enum call_class class = call_rows[call->id].class;
    if (call_is_local(call->id))
        return;
    OTF2_EvtWriter_Enter(OTF2_NOW(event->rank), archive_region((int)call->id));
    open_regions[event->rank] = (int)call->id + 1;
    tracker_begin_call(event->rank, call);
    if (class == CALL_CLASS_COLL && !call_has(call->id, CALL_KIND_REQUEST) &&
        collective_of(call) >= 0)
        OTF2_EvtWriter_MpiCollectiveBegin(OTF2_NOW(event->rank));
    else if (class == CALL_CLASS_RMA)
        events_rma_begin(event->rank, call);
    else if (class == CALL_CLASS_IO)
        events_io_begin(event->rank, call);
}

static void leave(int rank)
{
    if (open_regions[rank])
        OTF2_EvtWriter_Leave(OTF2_NOW(rank), archive_region(open_regions[rank] - 1));
    open_regions[rank] = 0;
}

static void on_call_end(const struct call_end_event *event, void *context)
{
    (void)context;
    const struct call *call = event->call;
    enum call_class class = event->result ? CALL_CLASS_LOCAL : call_rows[call->id].class;
    if (call_is_local(call->id))
        return;
    if (class == CALL_CLASS_COLL && collective_of(call) >= 0)
        end_collective(event->rank, call, collective_of(call));
    else if (class == CALL_CLASS_COLL)
        message_warn_once("OTF2 has no records for collectives that are persistent, of neighbours "
                          "or between groups: they are written as regions only");
    else if (class == CALL_CLASS_RMA)
        events_rma_end(event->rank, call);
    else if (class == CALL_CLASS_IO)
        events_io_end(event->rank, call);
    tracker_end_call(event->rank, call, event->result);
    leave(event->rank);
}

static void on_burst(const struct burst_event *event, void *context)
{
    (void)context;
    OTF2_RegionRef region =
        archive_region(event->kind == BURST_SLEEP ? TRACE_SLEEP : TRACE_COMPUTE);
    sim_time end = event->start + event->duration;
    OTF2_EvtWriter_Enter(OTF2_NOW(event->rank), region);
    OTF2_EvtWriter_Leave(archive_events(event->rank), NULL, (OTF2_TimeStamp)end, region);
    last_burst_end = MAX(last_burst_end, end);
}

static bool start(const struct run_description *run, const char *path, GError **error)
{
    if (!archive_open(run, path, error))
        return false;
    rank_count = run->ranks;
    open_regions = g_new0(int, (size_t)rank_count);
    tracker_start(rank_count, (struct tracker){on_start, on_completion});
    call_begin_event_observe(on_call_begin, NULL);
    call_end_event_observe(on_call_end, NULL);
    burst_event_observe(on_burst, NULL);
    posix_event_observe(events_posix, NULL);
    return true;
}

static bool finish(GError **error)
{
    for (int rank = 0; rank < rank_count; rank++)
        leave(rank);
    return archive_close(MAX(engine_now(), last_burst_end), error);
}

const struct exporter export_otf2 = {start, finish};
