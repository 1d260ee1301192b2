#include "models/storage/writeback.h"

#include "models/storage/backlog.h"
#include "models/storage/rpc.h"

static bool gathering = true;

static bool has_room(const struct dirty_budget *budget, int64_t bytes)
{
    return budget->used == 0 || budget->used + bytes <= budget->limit;
}

static struct rpc *take_filling(struct stream *stream)
{
    g_queue_unlink(&stream->channel->dirty.filling, &stream->in_channel);
    g_queue_unlink(&stream->view->client->dirty.filling, &stream->in_client);
    return g_steal_pointer(&stream->filling);
}

static void seal(struct stream *stream)
{
    struct rpc *rpc = take_filling(stream);
    struct dirty_budget *target = &stream->channel->dirty, *node = &stream->view->client->dirty;
    target->sealed += rpc->request.bytes;
    node->sealed += rpc->request.bytes;
    stream->requests_sealed++;
    rpc_submit(rpc);
}

/* While writers wait, unfinished requests leave too, unless full ones already make enough room. */
static void relieve(struct dirty_budget *budget)
{
    while (wait_list_first(&budget->waiting) && budget->filling.head &&
           budget->sealed <= budget->used / 2)
        seal(budget->filling.head->data);
}

static void claim_from(struct dirty_budget *budget, struct dirty_claim *claim, struct callback next)
{
    if (!wait_list_first(&budget->waiting) && has_room(budget, claim->bytes)) {
        budget->used += claim->bytes;
        callback_run(next);
    } else {
        wait_list_wait(&budget->waiting, CAUSE_STORAGE, next)->amount = claim->bytes;
        relieve(budget);
    }
}

static void give_back(struct dirty_budget *budget, int64_t bytes)
{
    budget->used -= bytes;
    for (struct waiter *first;
         (first = wait_list_first(&budget->waiting)) && has_room(budget, first->amount);) {
        budget->used += first->amount;
        waiter_wake(first);
    }
    relieve(budget);
}

static void give_back_both(struct stream *stream, int64_t bytes)
{
    give_back(&stream->channel->dirty, bytes);
    give_back(&stream->view->client->dirty, bytes);
}

static void claim_from_node(void *arg)
{
    struct dirty_claim *claim = arg;
    claim_from(&claim->stream->view->client->dirty, claim, claim->admitted);
}

void writeback_claim(struct dirty_claim *claim)
{
    claim_from(&claim->stream->channel->dirty, claim, CALLBACK(claim_from_node, claim));
}

/* `sealed` of the bytes were in finished requests. */
static void stop_holding(struct stream *stream, int64_t bytes, int64_t sealed)
{
    stream->dirty -= bytes;
    stream->channel->device->cached -= bytes;
    for (struct waiter *first;
         (first = wait_list_first(&stream->flushes)) && first->amount <= stream->requests_written;)
        waiter_wake(first);
    stream->channel->dirty.sealed -= sealed;
    stream->view->client->dirty.sealed -= sealed;
    give_back_both(stream, bytes);
}

static void written(struct rpc *rpc)
{
    rpc->stream->requests_written++;
    stop_holding(rpc->stream, rpc->request.bytes, rpc->request.bytes);
}

/* Adds the beginning of `range` to the stream's unfinished request, and returns its length. */
static int64_t fill(struct stream *stream, struct range range, int64_t rpc_size)
{
    if (!stream->filling) {
        struct range nothing = {range.begin, range.begin};
        stream->filling = rpc_new(stream, STORAGE_WRITE, nothing, written, NULL);
        stream->last_run_begin = range.begin;
        g_queue_push_tail_link(&stream->channel->dirty.filling, &stream->in_channel);
        g_queue_push_tail_link(&stream->view->client->dirty.filling, &stream->in_client);
    }
    struct device_request *request = &stream->filling->request;
    int64_t bytes = MIN(range_length(range), rpc_size - request->bytes);
    if (range.begin != request->end) {
        request->runs += ABS(range.begin - request->end) >= PAGE_BYTES;
        stream->last_run_begin = range.begin;
    }
    request->end = range.begin + bytes;
    request->bytes += bytes;
    stream->dirty += bytes;
    stream->channel->device->cached += bytes;
    if (request->bytes == rpc_size || !gathering)
        seal(stream);
    return bytes;
}

void writeback_add(struct stream *stream, struct range range)
{
    struct client *client = stream->view->client;
    int64_t rewritten = 0;
    if (stream->filling && range.begin >= stream->last_run_begin)
        rewritten = CLAMP(stream->filling->request.end - range.begin, 0, range_length(range));
    for (range.begin += rewritten; !range_is_empty(range);)
        range.begin += fill(stream, range, client->volume->settings->fs_rpc_size);
    give_back_both(stream, rewritten);
    backlog_leave(BACKLOG_ASKED, rewritten);
}

static int64_t flush_stream(struct stream *stream, struct join *join)
{
    if (!stream || stream->dirty == 0)
        return 0;
    if (stream->filling)
        seal(stream);
    wait_list_wait(&stream->flushes, CAUSE_STORAGE, join_branch(join))->amount =
        stream->requests_sealed;
    return stream->dirty;
}

int64_t writeback_flush(struct file_view *view, int object, struct callback done)
{
    struct join *join = join_open(done);
    int64_t bytes = 0;
    if (object != ALL_OBJECTS)
        bytes = flush_stream(view->streams[object], join);
    else
        for (int i = 0; i < layout_object_count(&view->file->layout); i++)
            bytes += flush_stream(view->streams[i], join);
    join_close(join);
    return bytes;
}

/* Returns their bytes. */
static int64_t cancel_queued(struct stream *stream, int64_t size)
{
    int64_t bytes = 0;
    for (GList *link = stream->queued.head, *next; link; link = next) {
        struct rpc *rpc = link->data;
        next = link->next;
        if (rpc->done != written || device_request_lowest(&rpc->request) < size)
            continue;
        bytes += rpc->request.bytes;
        stream->requests_sealed--;
        rpc_cancel(rpc);
    }
    for (struct waiter *each = wait_list_first(&stream->flushes); each; each = waiter_next(each))
        each->amount = MIN(each->amount, stream->requests_sealed);
    return bytes;
}

void writeback_truncate(struct stream *stream, int64_t size)
{
    if (!stream || stream->dirty == 0)
        return;
    int64_t sealed = cancel_queued(stream, size), bytes = sealed;
    if (stream->filling && device_request_lowest(&stream->filling->request) >= size) {
        bytes += stream->filling->request.bytes;
        rpc_cancel(take_filling(stream));
    }
    stop_holding(stream, bytes, sealed);
    backlog_leave(BACKLOG_ASKED, bytes);
}

void writeback_stop_gathering(void)
{
    gathering = false;
    for (struct client *client = clients_first(); client; client = client->next)
        while (client->dirty.filling.head)
            seal(client->dirty.filling.head->data);
}
