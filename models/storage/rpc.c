#include "models/storage/rpc.h"

#include "models/storage/backlog.h"

static struct pool rpcs = POOL_OF(struct rpc);

static callback_function leave_queue, arrived, serve, served, replied;

struct rpc *rpc_new(struct stream *stream, enum storage_op op, struct range range,
                    void (*done)(struct rpc *rpc), void *owner)
{
    struct rpc *rpc = pool_take(&rpcs);
    *rpc = (struct rpc){
        .stream = stream,
        .request = {.io = {op, stream_object(stream), range.begin, range.end, range_length(range),
                           1, stream->view->client->place.host},
                    .object = stream_object(stream),
                    .served = CALLBACK(served, rpc)},
        .done = done,
        .owner = owner,
        .urgent = op == STORAGE_READ,
        .in_stream.data = rpc,
    };
    return rpc;
}

static int64_t bytes_if(const struct rpc *rpc, enum storage_op op)
{
    return rpc->request.io.op == op ? rpc->request.io.bytes : 0;
}

static struct lane *lane_of(const struct rpc *rpc)
{
    return rpc->admit ? &rpc->stream->channel->lockless : &rpc->stream->channel->plain;
}

void rpc_submit(struct rpc *rpc)
{
    struct lane *lane = lane_of(rpc);
    if (lane->in_flight < rpc->stream->view->file->volume->settings->fs_rpcs_in_flight)
        leave_queue(rpc);
    else
        rpc->turn =
            wait_list_add(rpc->urgent ? &lane->urgent : &lane->queued, CALLBACK(leave_queue, rpc));
}

void rpc_adopt(struct rpc *rpc, struct booked_request booked)
{
    rpc->stage = RPC_ADOPTED;
    rpc->request.io.bytes = booked.bytes;
    rpc->request.written_at = booked.written_at;
    rpc->request.confirmed_at = MAX(booked.confirmed_at, engine_now());
    lane_of(rpc)->in_flight++;
    backlog_enter(BACKLOG_ASKED, bytes_if(rpc, STORAGE_WRITE));
    engine_at(rpc->request.confirmed_at, CAUSE_STORAGE, rpc->request.served);
}

void rpc_hurry(struct rpc *rpc)
{
    if (!rpc->turn || rpc->urgent)
        return;
    waiter_cancel(rpc->turn);
    rpc->urgent = true;
    rpc_submit(rpc);
}

void rpc_cancel(struct rpc *rpc)
{
    rpc->stage = RPC_CANCELLED;
    if (!rpc->turn)
        return;
    waiter_cancel(rpc->turn);
    pool_give(&rpcs, rpc);
}

/* Adopted ones may have overfilled it. */
static void leave_lane(const struct rpc *rpc)
{
    struct lane *lane = lane_of(rpc);
    if (--lane->in_flight < rpc->stream->view->file->volume->settings->fs_rpcs_in_flight)
        wait_list_signal(wait_list_first(&lane->urgent) ? &lane->urgent : &lane->queued);
}

static void leave_queue(void *arg)
{
    struct rpc *rpc = arg;
    struct channel *channel = rpc->stream->channel;
    rpc->turn = NULL;
    lane_of(rpc)->in_flight++;
    volume_send(channel->client->place, channel->device->place, bytes_if(rpc, STORAGE_WRITE),
                TRAFFIC_STORAGE, CALLBACK(arrived, rpc));
}

static void arrived(void *arg)
{
    struct rpc *rpc = arg;
    if (rpc->stage == RPC_CANCELLED) {
        leave_lane(rpc);
        pool_give(&rpcs, rpc);
        return;
    }
    rpc->stage = RPC_ARRIVED;
    if (rpc->admit)
        rpc->admit(rpc, CALLBACK(serve, rpc));
    else
        serve(rpc);
}

static void serve(void *arg)
{
    server_serve(&((struct rpc *)arg)->request);
}

static void served(void *arg)
{
    struct rpc *rpc = arg;
    struct channel *channel = rpc->stream->channel;
    volume_send(channel->device->place, channel->client->place, bytes_if(rpc, STORAGE_READ),
                TRAFFIC_STORAGE, CALLBACK(replied, rpc));
}

static void replied(void *arg)
{
    struct rpc *rpc = arg;
    leave_lane(rpc);
    rpc->done(rpc);
    if (rpc->request.io.op == STORAGE_WRITE)
        backlog_leave(BACKLOG_ASKED, rpc->request.io.bytes);
    pool_give(&rpcs, rpc);
}
