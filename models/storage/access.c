/* A call goes through its range in order. For each stripe it takes a lock, and then moves pieces of
 * at most one request: into the dirty cache, out of the read cache, or straight to the target. */
#include "event/storage.h"
#include "models/node/node.h"
#include "models/storage/allocator.h"
#include "models/storage/backlog.h"
#include "models/storage/cache.h"
#include "models/storage/extent_lock.h"
#include "models/storage/file_buffer.h"
#include "models/storage/layout_lock.h"
#include "models/storage/residence.h"
#include "models/storage/rpc.h"
#include "models/storage/writeback.h"

/* A shorter copy out of the cache is not held against the node's other uses of its memory. */
enum { LEAST_MEMORY_TRANSFER = 64 * 1024 };

struct access {
    struct file_view *view;
    const struct settings *settings;
    const struct fs_type *type;
    enum storage_op op;
    unsigned flags;
    struct place place;
    struct range asked;
    sim_time start;
    struct callback done;

    bool through;  /* it sends its own requests, and waits for them */
    bool lockless; /* the servers take the locks for it */
    struct buffer_turn turn;
    GPtrArray *end_locks; /* of an append: one on each object so far */

    struct range left;         /* what has yet to be copied */
    struct lock_need stripe;   /* the part of that which the lock in hand covers */
    struct cached_piece piece; /* the bytes being moved, from left.begin */
    int64_t fetched_end;       /* of a cached read: how far it has asked the targets */
    struct range ahead;        /* of a cached read: what to ask for after its own range */
    int64_t outstanding;       /* its own requests under way */
    bool stalled;              /* it goes on when one of them is done */
    struct dirty_claim dirty;
};

static struct pool accesses = POOL_OF(struct access);

static callback_function learn_layout, begin, take_turn, lock_end, advance, enter_stripe,
    move_piece, fill_tail, claim_room, copy, copied, finish;

bool storage_access(struct storage_file *file, struct place client, enum storage_op op,
                    struct range range, unsigned flags, struct callback done)
{
    bool write = op == STORAGE_WRITE;
    if (write && !file_allocate(file, range))
        return false;
    const struct settings *settings = file->volume->settings;
    const struct fs_type *type = file->volume->type;
    struct access *access = pool_take(&accesses);
    *access = (struct access){
        .view = view_of(file, client),
        .settings = settings,
        .type = type,
        .op = op,
        .flags = flags,
        .place = client,
        .asked = range,
        .start = engine_now(),
        .done = done,
        .through = flags & (STORAGE_DIRECT | STORAGE_SYNCHRONOUS) ||
                   (write ? settings->fs_dirty_limit : settings->fs_read_cache) == 0,
        .lockless =
            type->locking == LOCKING_EXTENTS && flags & STORAGE_DIRECT && !(flags & STORAGE_APPEND),
        .left = range_intersect(range, (struct range){0, file->name->size}),
        .stripe.write = write,
    };
    if (write) {
        backlog_enter(BACKLOG_ASKED, range_length(access->left));
        file->writes_started++;
        access->view->writes_seen++;
    } else if (!access->through && !range_is_empty(access->left)) {
        access->ahead = cache_read_ahead(access->view, client.rank, access->left);
    }
    engine_after(settings->fs_call_time, CAUSE_STORAGE,
                 CALLBACK(range_is_empty(access->left) ? finish : learn_layout, access));
    return true;
}

static void learn_layout(void *arg)
{
    struct access *access = arg;
    struct storage_file *file = access->view->file;
    if (!file->layout.components) {
        begin(access);
        return;
    }
    /* An append locks all of the file, for which all its objects must exist. */
    if (access->flags & STORAGE_APPEND)
        allocator_reach(file, INT64_MAX);
    layout_lock_await(file, access->place, CALLBACK(begin, access));
}

static bool takes_locks(const struct access *access)
{
    return access->type->locking != LOCKING_NONE && !access->lockless &&
           access->view->group_members == 0;
}

static void begin(void *arg)
{
    struct access *access = arg;
    struct file_view *view = access->view;
    if (view->file->group_members > 0 && view->group_members == 0) {
        wait_list_wait(&view->file->outside_group, CAUSE_FILE_LOCK, CALLBACK(begin, access));
    } else if (access->op == STORAGE_WRITE && access->type->one_buffer && !access->through) {
        access->turn = (struct buffer_turn){view, access->place.rank, access->left,
                                            .begin = CALLBACK(take_turn, access)};
        file_buffer_take_turn(&access->turn);
    } else if (access->flags & STORAGE_APPEND && takes_locks(access)) {
        access->end_locks = g_ptr_array_new();
        lock_end(access);
    } else {
        advance(access);
    }
}

static void take_turn(void *arg)
{
    struct access *access = arg;
    access->through = !access->turn.buffered;
    advance(access);
}

/* The end of the file is known only to one who has locked all of every object, in order. A token
 * from there on does it too. */
static void lock_end(void *arg)
{
    struct access *access = arg;
    bool tokens = access->type->locking == LOCKING_TOKENS;
    int objects = tokens ? 1 : layout_object_count(&access->view->file->layout);
    if (access->stripe.lock)
        g_ptr_array_add(access->end_locks, g_steal_pointer(&access->stripe.lock));
    if ((int)access->end_locks->len == objects) {
        enter_stripe(access);
        return;
    }
    access->stripe = (struct lock_need){stream_of(access->view, (int)access->end_locks->len),
                                        {tokens ? access->left.begin : 0, INT64_MAX},
                                        .write = true,
                                        .whole = true,
                                        .held = CALLBACK(lock_end, access)};
    extent_lock_take(&access->stripe);
}

/* Enough requests to keep every target of the file busy. */
static int64_t most_outstanding(const struct access *access)
{
    return MIN(access->settings->fs_rpcs_in_flight, INT32_MAX) *
           layout_width_at(&access->view->file->layout, access->left.begin);
}

static void advance(void *arg)
{
    struct access *access = arg;
    bool stripe_done = access->left.begin >= access->stripe.range.end;
    if (stripe_done)
        extent_lock_put(g_steal_pointer(&access->stripe.lock));
    bool all_copied = range_is_empty(access->left);
    if (access->outstanding >= (all_copied ? 1 : most_outstanding(access)))
        access->stalled = true;
    else if (all_copied)
        finish(access);
    else if (stripe_done)
        enter_stripe(access);
    else
        move_piece(access);
}

static void enter_stripe(void *arg)
{
    struct access *access = arg;
    const struct storage_layout *layout = &access->view->file->layout;
    access->stripe.stream = stream_of(access->view, layout_object_at(layout, access->left.begin));
    access->stripe.range = layout_first_piece(layout, access->left);
    access->stripe.held = CALLBACK(move_piece, access);
    if (takes_locks(access) && !access->end_locks)
        extent_lock_take(&access->stripe);
    else
        move_piece(access);
}

static struct range piece_in_file(const struct access *access)
{
    return (struct range){access->left.begin, access->left.begin + access->piece.bytes};
}

static struct range piece_in_object(const struct access *access)
{
    int64_t begin = layout_offset_in(&access->view->file->layout, access->stripe.stream->object,
                                     access->left.begin);
    return (struct range){begin, begin + access->piece.bytes};
}

/* A long read asks for its range a window at a time, so as not to push it out of the cache. */
static void fetch_window(struct access *access)
{
    double in_flight = (double)most_outstanding(access) * (double)access->settings->fs_rpc_size;
    int64_t window = (int64_t)MIN(2 * in_flight, (double)access->settings->fs_read_cache / 4);
    if (access->fetched_end - access->left.begin > window / 2)
        return;
    int64_t end = access->left.begin + MIN(window, range_length(access->left));
    cache_fetch(access->view, (struct range){MAX(access->fetched_end, access->left.begin), end});
    access->fetched_end = end;
    if (end == access->left.end) {
        cache_fetch(access->view, access->ahead);
        access->fetched_end = INT64_MAX;
    }
}

/* The page in which the call begins, or ends, if this piece has part of it. Else it is empty. */
static struct range partial_page(const struct access *access, bool at_end)
{
    struct range piece = piece_in_object(access);
    int64_t edge = at_end ? piece.end : piece.begin, within = edge % PAGE_BYTES;
    bool is_edge = at_end ? piece_in_file(access).end == access->left.end
                          : access->left.begin == access->asked.begin;
    return is_edge && within ? (struct range){edge - within, edge - within + PAGE_BYTES}
                             : (struct range){0, 0};
}

static bool client_fills_pages(const struct access *access)
{
    return access->type->partial_pages == PARTIAL_PAGES_AT_CLIENT &&
           !(access->flags & STORAGE_DIRECT);
}

/* A page past the object's size, as far as the node knows that, is only cleared. */
static void fill_page(struct access *access, bool at_end, callback_function *next)
{
    struct stream *stream = access->stripe.stream;
    struct range page = partial_page(access, at_end);
    int64_t size = access->type->locking == LOCKING_EXTENTS
                       ? stream->known_size
                       : MAX(stream->known_size, stream_object(stream)->stored);
    if (range_is_empty(page) || !client_fills_pages(access) || page.begin >= size ||
        range_map_first_overlap(&stream->unsent, page))
        next(access);
    else
        cache_await_page(stream, page, CALLBACK(next, access));
}

static void move_piece(void *arg)
{
    struct access *access = arg;
    const struct settings *settings = access->settings;
    int64_t most = settings->fs_rpc_size;
    if (access->op == STORAGE_WRITE && !access->through)
        most = MIN(most,
                   MAX(MIN(settings->fs_dirty_limit, settings->fs_client_dirty_limit), PAGE_BYTES));
    access->piece =
        (struct cached_piece){MIN(access->stripe.range.end - access->left.begin, most), true};
    if (access->op == STORAGE_WRITE) {
        fill_page(access, false, fill_tail);
    } else if (access->through) {
        copy(access);
    } else {
        fetch_window(access);
        cache_await(access->stripe.stream, piece_in_object(access), &access->piece,
                    CALLBACK(copy, access));
    }
}

static void fill_tail(void *arg)
{
    struct access *access = arg;
    fill_page(access, true, access->through ? copy : claim_room);
}

static void claim_room(void *arg)
{
    struct access *access = arg;
    access->dirty =
        (struct dirty_claim){access->stripe.stream, access->piece.bytes, CALLBACK(copy, access)};
    writeback_claim(&access->dirty);
}

/* New data goes through the client, which finds pages for it. The rest is a copy in memory. */
static void copy(void *arg)
{
    struct access *access = arg;
    int64_t bytes = access->piece.bytes;
    struct callback next = CALLBACK(copied, access);
    if (access->piece.is_new)
        engine_at(client_copy_end(access->view, access->op, access->flags & STORAGE_DIRECT, bytes),
                  CAUSE_STORAGE, next);
    else if (bytes < LEAST_MEMORY_TRANSFER)
        engine_after(node_copy_time(bytes, 1), CAUSE_STORAGE, next);
    else
        network_send(&(struct transfer){access->place, access->place, bytes, FOOTPRINT_UNCACHED,
                                        .traffic = TRAFFIC_STORAGE, .arrived = next});
}

static void own_request_done(struct rpc *rpc)
{
    struct access *access = rpc->owner;
    extent_lock_put(rpc->lock);
    access->outstanding--;
    if (access->stalled) {
        access->stalled = false;
        advance(access);
    }
}

static void lock_at_server(struct rpc *rpc, struct callback serve)
{
    const struct access *access = rpc->owner;
    extent_locks_clear(rpc->stream, rpc->in_file, access->op == STORAGE_WRITE, serve);
}

static void leave_pages_to_server(const struct access *access, struct server_request *request)
{
    for (int at_end = 0; at_end < 2; at_end++) {
        struct range page = partial_page(access, at_end);
        if (!range_is_empty(page))
            server_request_add_partial_page(request, page.begin);
    }
}

static void send_own_request(struct access *access)
{
    struct rpc *rpc = rpc_new(access->stripe.stream, access->op, piece_in_object(access),
                              own_request_done, access);
    rpc->lock = extent_lock_share(access->stripe.lock);
    rpc->urgent = true;
    if (access->lockless && access->view->group_members == 0) {
        rpc->admit = lock_at_server;
        rpc->in_file = piece_in_file(access);
    }
    rpc->request.commits =
        access->flags & STORAGE_SYNCHRONOUS ||
        (access->flags & STORAGE_DIRECT && access->type->locking == LOCKING_EXTENTS);
    if (access->type->partial_pages != PARTIAL_PAGES_FREE && !client_fills_pages(access))
        leave_pages_to_server(access, &rpc->request);
    access->outstanding++;
    rpc_submit(rpc);
}

static void note_write(struct access *access, struct range range)
{
    struct stream *stream = access->stripe.stream;
    if (!access->through)
        writeback_add(stream, range);
    if (!(access->flags & STORAGE_DIRECT))
        cache_keep(stream, range);
    stream->writes++;
    stream->known_size = MAX(stream->known_size, range.end);
    residence_note_write(stream_object(stream), range);
}

static void copied(void *arg)
{
    struct access *access = arg;
    if (access->through)
        send_own_request(access);
    if (access->op == STORAGE_WRITE)
        note_write(access, piece_in_object(access));
    access->left.begin += access->piece.bytes;
    advance(access);
}

static void finish(void *arg)
{
    struct access *access = arg;
    if (access->turn.view)
        file_buffer_end_turn(access->view);
    for (unsigned i = 0; access->end_locks && i < access->end_locks->len; i++)
        extent_lock_put(access->end_locks->pdata[i]);
    g_clear_pointer(&access->end_locks, g_ptr_array_unref);
    if (!(access->flags & STORAGE_UNLISTED))
        access_event_emit(&(struct access_event){access->place.rank, access->op == STORAGE_WRITE,
                                                 access->asked.begin, range_length(access->asked),
                                                 access->start, engine_now(),
                                                 access->view->file->name->path});
    struct callback done = access->done;
    pool_give(&accesses, access);
    callback_run(done);
}
