/* fcntl locks. A map gives the last request for each byte, and a new request waits for those whose
 * place it takes: so conflicting requests are granted in order, and nobody scans a queue. */
#include "models/storage/cache.h"
#include "models/storage/metadata.h"
#include "models/storage/writeback.h"

struct record_lock {
    struct file_view *view;
    struct place client;
    struct range range;
    struct metadata_server *server;
    struct callback done; /* of the lock, and later of the unlock */
    struct join blockers;
    GQueue claims;              /* of struct claim */
    struct wait_list followers; /* one may be there several times */
    struct record_lock *next_held;
};

struct claim {
    struct range range;
    struct record_lock *lock;
    GList in_lock;
};

static struct pool record_locks = POOL_OF(struct record_lock);
static struct pool claims = POOL_OF(struct claim);
static GHashTable *held; /* rank to a list of its granted locks */

static struct range_map *claims_of(const struct record_lock *lock)
{
    return &lock->view->file->name->record_locks;
}

static void add_claim(struct record_lock *lock, struct range range)
{
    if (range_is_empty(range))
        return;
    struct claim *claim = pool_take(&claims);
    *claim = (struct claim){range, lock, {.data = claim}};
    g_queue_push_tail_link(&lock->claims, &claim->in_lock);
    range_map_insert(claims_of(lock), claim);
}

static void remove_claim(struct claim *claim)
{
    g_queue_unlink(&claim->lock->claims, &claim->in_lock);
    range_map_remove(claims_of(claim->lock), claim);
    pool_give(&claims, claim);
}

static bool needs_messages(const struct record_lock *lock)
{
    return !lock->view->file->volume->type->local_record_locks;
}

static bool syncs_caches(const struct record_lock *lock)
{
    return needs_messages(lock) && lock->view->file->volume->type->close_to_open;
}

static void send_request(struct record_lock *lock, void (*served)(void *arg))
{
    if (needs_messages(lock))
        metadata_send_lock(lock->view->file->volume, lock->server, lock->client,
                           lock->view->file->name->path, CALLBACK(served, lock));
    else
        engine_soon(CALLBACK(served, lock));
}

static void send_reply(const struct record_lock *lock, struct callback arrived)
{
    volume_send(needs_messages(lock) ? lock->server->place : lock->client, lock->client, 0,
                TRAFFIC_FILE_LOCK, arrived);
}

static void granted_at_client(void *arg)
{
    struct record_lock *lock = arg;
    lock->next_held = g_hash_table_lookup(held, GINT_TO_POINTER(lock->client.rank));
    g_hash_table_insert(held, GINT_TO_POINTER(lock->client.rank), lock);
    if (syncs_caches(lock)) {
        cache_forget(lock->view, ALL_OBJECTS, (struct range){0, INT64_MAX});
        writeback_flush(lock->view, ALL_OBJECTS, lock->done);
    } else {
        callback_run(lock->done);
    }
}

static void grant(void *arg)
{
    send_reply(arg, CALLBACK(granted_at_client, arg));
}

static void enqueue(void *arg)
{
    struct record_lock *lock = arg;
    for (struct claim *claim; (claim = range_map_first_overlap(claims_of(lock), lock->range));) {
        struct record_lock *earlier = claim->lock;
        struct range was = claim->range;
        remove_claim(claim);
        add_claim(earlier, (struct range){was.begin, lock->range.begin});
        add_claim(earlier, (struct range){lock->range.end, was.end});
        /* A rank does not wait for what it holds itself. */
        if (earlier->client.rank != lock->client.rank || earlier->blockers.pending > 0)
            wait_list_add(&earlier->followers, join_branch(&lock->blockers));
    }
    add_claim(lock, lock->range);
    if (lock->blockers.pending == 0)
        grant(lock);
    else
        wait_list_wait(&lock->blockers.waiters, CAUSE_FILE_LOCK, CALLBACK(grant, lock));
}

void storage_lock(struct storage_file *file, struct place client, struct range range,
                  struct callback granted)
{
    if (!held)
        held = g_hash_table_new(NULL, NULL);
    struct record_lock *lock = pool_take(&record_locks);
    *lock = (struct record_lock){.view = view_of(file, client),
                                 .client = client,
                                 .range = range,
                                 .server = metadata_server_of(file->volume, file->name->path),
                                 .done = granted};
    send_request(lock, enqueue);
}

static void release(void *arg)
{
    struct record_lock *lock = arg;
    while (lock->claims.head)
        remove_claim(lock->claims.head->data);
    wait_list_broadcast(&lock->followers);
    send_reply(lock, lock->done);
    pool_give(&record_locks, lock);
}

static void send_release(void *arg)
{
    send_request(arg, release);
}

/* Releases, whole, each of the rank's locks on the file that `range` holds. */
void storage_unlock(struct storage_file *file, struct place client, struct range range,
                    struct callback done)
{
    struct join *join = join_open(done);
    void *rank = GINT_TO_POINTER(client.rank);
    struct record_lock *first = held ? g_hash_table_lookup(held, rank) : NULL;
    for (struct record_lock **link = &first, *lock; (lock = *link);) {
        if (lock->view->file != file || !range_contains(range, lock->range)) {
            link = &lock->next_held;
            continue;
        }
        *link = lock->next_held;
        lock->done = join_branch(join);
        if (syncs_caches(lock))
            writeback_flush(lock->view, ALL_OBJECTS, CALLBACK(send_release, lock));
        else
            send_release(lock);
    }
    if (held)
        g_hash_table_insert(held, rank, first);
    join_close(join);
}
