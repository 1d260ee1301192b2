/* A call goes through its range in order. For each stripe it takes a lock, and then moves pieces of
 * at most one request: into the dirty cache, out of the read cache, or straight to the target. */
#include "event/storage.h"
#include "models/storage/backlog.h"
#include "models/storage/cache.h"
#include "models/storage/extent_lock.h"
#include "models/storage/residence.h"
#include "models/storage/rpc.h"
#include "models/storage/writeback.h"

struct access {
    struct file_view *view;
    const struct settings *settings;
    enum storage_op op;
    unsigned flags;
    int rank;
    struct range asked;
    sim_time start;
    struct callback done;

    struct range left;       /* what has yet to be copied */
    struct lock_need stripe; /* the part of that which the lock in hand covers */
    struct stream *stream;
    int64_t piece;       /* the bytes being moved, from left.begin */
    int64_t fetched_end; /* of a cached read: how far it has asked the targets */
    struct range ahead;  /* of a cached read: what to ask for after its own range */
    int64_t outstanding; /* of a direct call: its requests under way */
    bool stalled;        /* it goes on when one of them is done */
    struct dirty_claim dirty;
};

static struct pool accesses = POOL_OF(struct access);

static callback_function advance, enter_stripe, move_piece, copy, copied, finish;

bool storage_access(struct storage_file *file, struct place client, enum storage_op op,
                    struct range range, unsigned flags, struct callback done)
{
    bool write = op == STORAGE_WRITE;
    if (write && !file_allocate(file, range))
        return false;
    const struct settings *settings = file->volume->settings;
    if ((write ? settings->fs_dirty_limit : settings->fs_read_cache) == 0)
        flags |= STORAGE_DIRECT;
    struct access *access = pool_take(&accesses);
    *access = (struct access){
        .view = view_of(file, client),
        .settings = settings,
        .op = op,
        .flags = flags,
        .rank = client.rank,
        .asked = range,
        .start = engine_now(),
        .done = done,
        .left = range_intersect(range, (struct range){0, file->name->size}),
        .stripe.write = write,
    };
    if (write) {
        backlog_enter(BACKLOG_ASKED, range_length(access->left));
        file->writes_started++;
        access->view->writes_seen++;
    } else if (!(flags & STORAGE_DIRECT) && !range_is_empty(access->left)) {
        access->ahead = cache_read_ahead(access->view, client.rank, access->left);
    }
    engine_after(settings->fs_call_time, CAUSE_STORAGE, CALLBACK(advance, access));
    return true;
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
    const struct storage_file *file = access->view->file;
    access->stream = stream_of(access->view, layout_object_at(&file->layout, access->left.begin));
    access->stripe.range = layout_first_piece(&file->layout, access->left);
    if (file->volume->type->locking == LOCKING_NONE)
        move_piece(access);
    else
        extent_lock_take(access->view, &access->stripe, CALLBACK(move_piece, access));
}

static struct range piece_in_object(const struct access *access)
{
    int64_t begin =
        layout_offset_in(&access->view->file->layout, access->stream->object, access->left.begin);
    return (struct range){begin, begin + access->piece};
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

static void move_piece(void *arg)
{
    struct access *access = arg;
    const struct settings *settings = access->settings;
    access->piece = MIN(access->stripe.range.end - access->left.begin, settings->fs_rpc_size);
    if (access->flags & STORAGE_DIRECT) {
        copy(access);
    } else if (access->op == STORAGE_WRITE) {
        int64_t limit = MIN(settings->fs_dirty_limit, settings->fs_client_dirty_limit);
        access->piece = MIN(access->piece, MAX(limit, PAGE_BYTES));
        access->dirty = (struct dirty_claim){
            .stream = access->stream, .bytes = access->piece, .admitted = CALLBACK(copy, access)};
        writeback_claim(&access->dirty);
    } else {
        fetch_window(access);
        cache_await(access->stream, piece_in_object(access), &access->piece,
                    CALLBACK(copy, access));
    }
}

static void copy(void *arg)
{
    struct access *access = arg;
    engine_at(client_copy_end(access->view->client, access->piece), CAUSE_STORAGE,
              CALLBACK(copied, access));
}

static void direct_done(struct rpc *rpc)
{
    struct access *access = rpc->owner;
    extent_lock_put(rpc->lock);
    access->outstanding--;
    if (access->stalled) {
        access->stalled = false;
        advance(access);
    }
}

static void copied(void *arg)
{
    struct access *access = arg;
    struct range range = piece_in_object(access);
    if (access->flags & STORAGE_DIRECT) {
        struct rpc *rpc = rpc_new(access->stream, access->op, range, direct_done, access);
        rpc->lock = extent_lock_share(access->stripe.lock);
        access->outstanding++;
        rpc_submit(rpc);
    } else if (access->op == STORAGE_WRITE) {
        writeback_add(access->stream, range);
        if (access->settings->fs_read_cache > 0)
            cache_keep(access->stream, range);
    }
    if (access->op == STORAGE_WRITE)
        residence_note_write(&access->view->file->objects[access->stream->object], range);
    access->left.begin += access->piece;
    advance(access);
}

static void finish(void *arg)
{
    struct access *access = arg;
    if (!(access->flags & STORAGE_UNLISTED))
        access_event_emit(&(struct access_event){access->rank, access->op == STORAGE_WRITE,
                                                 access->asked.begin, range_length(access->asked),
                                                 access->start, engine_now(),
                                                 access->view->file->name->path});
    struct callback done = access->done;
    pool_give(&accesses, access);
    callback_run(done);
}
