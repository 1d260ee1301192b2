#include "models/storage/writeback.h"

#include "models/storage/backlog.h"
#include "models/storage/runs.h"

static bool gathering = true;

static bool has_room(const struct dirty_budget *budget, int64_t bytes)
{
    return budget->used == 0 || budget->used + bytes <= budget->limit;
}

static void written(struct rpc *rpc);

static int64_t rpc_size_of(const struct stream *stream)
{
    return stream->view->file->volume->settings->fs_rpc_size;
}

static struct run *take_unsent(struct stream *stream, struct range range)
{
    struct run *run = runs_take(&stream->unsent, range);
    if (!run)
        return NULL;
    stream->unsent_bytes -= run->bytes;
    if (range_map_count(&stream->unsent) == 0) {
        g_queue_unlink(&stream->channel->dirty.filling, &stream->in_channel);
        g_queue_unlink(&stream->view->client->dirty.filling, &stream->in_client);
    }
    return run;
}

static void leave_pages_to_server(struct server_request *request)
{
    if (request->io.begin % PAGE_BYTES)
        server_request_add_partial_page(request, request->io.begin);
    if (request->io.end % PAGE_BYTES)
        server_request_add_partial_page(request, request->io.end);
}

static void seal(struct rpc *rpc)
{
    struct stream *stream = rpc->stream;
    stream->channel->dirty.sealed += rpc->request.io.bytes;
    stream->view->client->dirty.sealed += rpc->request.io.bytes;
    g_queue_push_tail_link(&stream->sent, &rpc->in_stream);
}

/* Sends one request of the first runs within the object's `range`, if there are any. */
static bool send_one(struct stream *stream, struct range range)
{
    struct rpc *rpc = NULL;
    struct run **link = NULL;
    int64_t room = rpc_size_of(stream);
    for (const struct run *next;
         room > 0 && (next = range_map_first_overlap(&stream->unsent, range));) {
        int64_t begin = MAX(next->range.begin, range.begin);
        struct run *run =
            take_unsent(stream, (struct range){begin, begin + MIN(room, range.end - begin)});
        if (!rpc) {
            rpc = rpc_new(stream, STORAGE_WRITE, (struct range){begin, begin}, written, NULL);
            rpc->request.io.runs = 0;
            link = &rpc->request.runs;
        }
        *link = run;
        link = &run->next;
        rpc->request.io.end = run->range.end;
        rpc->request.io.bytes += run->bytes;
        rpc->request.io.runs++;
        room -= MAX(range_length(run->range), PAGE_BYTES);
    }
    if (!rpc)
        return false;
    if (stream->view->file->volume->type->partial_pages == PARTIAL_PAGES_AT_SERVER)
        leave_pages_to_server(&rpc->request);
    seal(rpc);
    rpc_submit(rpc);
    return true;
}

static void send_all(struct stream *stream, struct range range)
{
    while (send_one(stream, range))
        continue;
}

/* While writers wait, short runs leave too, unless the requests that have left make enough room. */
static void relieve(struct dirty_budget *budget)
{
    while (wait_list_first(&budget->waiting) && budget->filling.head &&
           budget->sealed <= budget->used / 2)
        send_one(budget->filling.head->data, WHOLE_FILE);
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

static void stop_holding(struct stream *stream, int64_t bytes)
{
    stream->channel->device->cached -= bytes;
    give_back_both(stream, bytes);
}

/* Returns its bytes, which the node still holds. */
static int64_t retire(struct rpc *rpc)
{
    struct stream *stream = rpc->stream;
    g_queue_unlink(&stream->sent, &rpc->in_stream);
    stream->channel->dirty.sealed -= rpc->request.io.bytes;
    stream->view->client->dirty.sealed -= rpc->request.io.bytes;
    wait_list_broadcast(&rpc->flushes);
    runs_free(rpc->request.runs);
    return rpc->request.io.bytes;
}

static void written(struct rpc *rpc)
{
    stop_holding(rpc->stream, retire(rpc));
}

static bool fills_flight(const struct stream *stream)
{
    double pages =
        (double)stream->unsent_bytes + (double)range_map_count(&stream->unsent) * PAGE_BYTES;
    return pages > (double)rpc_size_of(stream) *
                       (double)MAX(stream->view->file->volume->settings->fs_rpcs_in_flight, 2);
}

void writeback_add(struct stream *stream, struct range range)
{
    if (range_map_count(&stream->unsent) == 0) {
        g_queue_push_tail_link(&stream->channel->dirty.filling, &stream->in_channel);
        g_queue_push_tail_link(&stream->view->client->dirty.filling, &stream->in_client);
    }
    int64_t added;
    struct range run = runs_add(&stream->unsent, range, &added)->range;
    stream->unsent_bytes += added;
    stream->channel->device->cached += added;
    run.end -= range_length(run) % rpc_size_of(stream);
    send_all(stream, gathering ? run : WHOLE_FILE);
    while (fills_flight(stream))
        send_one(stream, WHOLE_FILE);
    give_back_both(stream, range_length(range) - added);
    backlog_leave(BACKLOG_ASKED, range_length(range) - added);
}

static void let_in(struct stream *stream, int64_t bytes)
{
    stream->channel->dirty.used += bytes;
    stream->view->client->dirty.used += bytes;
}

/* The target counts its bytes. */
static void adopted_was_written(struct rpc *rpc)
{
    server_note_written(&rpc->request);
    give_back_both(rpc->stream, retire(rpc));
}

void writeback_adopt_request(struct stream *stream, struct range hull, struct booked_request booked)
{
    struct rpc *rpc = rpc_new(stream, STORAGE_WRITE, hull, adopted_was_written, NULL);
    rpc_adopt(rpc, booked);
    let_in(stream, booked.bytes);
    seal(rpc);
}

void writeback_adopt(struct stream *stream, struct range range, bool send)
{
    let_in(stream, range_length(range));
    backlog_enter(BACKLOG_ASKED, range_length(range));
    writeback_add(stream, range);
    if (send)
        send_all(stream, range);
}

/* Without a join, nobody waits. */
static int64_t flush_stream(struct stream *stream, struct range in_file, struct join *join)
{
    if (!stream)
        return 0;
    struct range range = stream_range(stream, in_file);
    send_all(stream, range);
    int64_t bytes = 0;
    for (const GList *link = stream->sent.head; join && link; link = link->next) {
        struct rpc *rpc = link->data;
        if (!range_overlaps((struct range){rpc->request.io.begin, rpc->request.io.end}, range))
            continue;
        rpc_hurry(rpc);
        wait_list_wait(&rpc->flushes, CAUSE_STORAGE, join_branch(join));
        bytes += rpc->request.io.bytes;
    }
    return bytes;
}

int64_t writeback_flush_range(struct file_view *view, int object, struct range range,
                              struct callback done)
{
    struct join *join = done.run ? join_open(done) : NULL;
    int64_t bytes = 0;
    if (object != ALL_OBJECTS)
        bytes = flush_stream(view->streams[object], range, join);
    else
        for (int i = 0; i < layout_object_count(&view->file->layout); i++)
            bytes += flush_stream(view->streams[i], range, join);
    if (join)
        join_close(join);
    return bytes;
}

static void drop(struct stream *stream, int64_t offset, bool even_on_the_way)
{
    int64_t bytes = 0;
    for (GList *link = stream->sent.head, *next; link; link = next) {
        struct rpc *rpc = link->data;
        next = link->next;
        if ((rpc->turn || (even_on_the_way && rpc->stage == RPC_SET_OUT)) &&
            rpc->request.io.begin >= offset) {
            bytes += retire(rpc);
            rpc_cancel(rpc);
        }
    }
    for (struct run *run; (run = take_unsent(stream, (struct range){offset, INT64_MAX}));
         runs_free(run))
        bytes += run->bytes;
    stop_holding(stream, bytes);
    backlog_leave(BACKLOG_ASKED, bytes);
}

void writeback_truncate(struct stream *stream, int64_t size)
{
    if (!stream)
        return;
    stream->known_size = MIN(stream->known_size, size);
    drop(stream, size, false);
}

void writeback_give_up(struct stream *stream)
{
    if (stream)
        drop(stream, 0, true);
}

void writeback_stop_gathering(void)
{
    gathering = false;
    for (struct client *client = clients_first(); client; client = client->next)
        while (client->dirty.filling.head)
            send_all(client->dirty.filling.head->data, WHOLE_FILE);
}
