#include "models/storage/extent_lock.h"

#include "models/storage/cache.h"
#include "models/storage/lock_manager.h"
#include "models/storage/writeback.h"

/* A node lets the locks that it used longest ago lapse. */
enum { MOST_LOCKS_PER_NODE = 8192 };

static struct pool locks = POOL_OF(struct extent_lock);

static struct extent_lock *lock_new(struct lock_owner *owner, struct range range, bool write)
{
    struct extent_lock *lock = pool_take(&locks);
    *lock = (struct extent_lock){.range = range,
                                 .owner = owner,
                                 .write = write,
                                 .last_use = range.begin,
                                 .in_domain.data = lock,
                                 .in_client.data = lock};
    return lock;
}

void extent_lock_free(struct extent_lock *lock)
{
    pool_give(&locks, lock);
}

static struct lock_owner *owner_of(struct stream *stream)
{
    bool tokens = stream->view->file->volume->type->locking == LOCKING_TOKENS;
    if (tokens)
        stream = stream_of(stream->view, 0);
    if (stream->locks)
        return stream->locks;
    struct file_object *object = stream_object(stream);
    if (!object->locks) {
        object->locks = g_new(struct lock_domain, 1);
        *object->locks = (struct lock_domain){.object = object, .tokens = tokens};
    }
    stream->locks = g_new(struct lock_owner, 1);
    *stream->locks = (struct lock_owner){
        .stream = stream, .object = tokens ? ALL_OBJECTS : stream->object, .domain = object->locks};
    return stream->locks;
}

static struct client *client_of(const struct extent_lock *lock)
{
    return lock->owner->stream->view->client;
}

static void send_to_server(struct extent_lock *lock, callback_function *arrived)
{
    volume_send(client_of(lock)->place, lock->owner->domain->object->device->place, 0,
                TRAFFIC_FILE_LOCK, CALLBACK(arrived, lock));
}

static struct lock_entry *entry_at(const struct range_map *map, int64_t offset)
{
    return range_map_first_overlap(map, (struct range){offset, offset + 1});
}

/* The part of `range` around `offset` that no entry covers. None may cover `offset`. */
static struct range free_around(const struct range_map *map, struct range range, int64_t offset)
{
    const struct lock_entry *before = range_map_last_beginning_before(map, offset),
                            *after = range_map_first_ending_after(map, offset);
    return range_intersect(range, (struct range){before ? before->range.end : 0,
                                                 after ? after->range.begin : INT64_MAX});
}

static void enter(struct extent_lock *lock)
{
    struct range_map *map = &lock->owner->usable[lock->write];
    if (entry_at(map, lock->last_use))
        return;
    lock->entry = (struct lock_entry){free_around(map, lock->range, lock->last_use), lock};
    range_map_insert(map, &lock->entry);
}

static void strike(struct extent_lock *lock)
{
    if (g_steal_pointer(&lock->entry.lock))
        range_map_remove(&lock->owner->usable[lock->write], &lock->entry);
}

static void use(struct extent_lock *lock, struct lock_need *need)
{
    lock->last_use = need->range.begin;
    need->lock = extent_lock_share(lock);
    need->range.end = MIN(need->range.end, lock->range.end);
}

static bool serves(const struct extent_lock *lock, const struct lock_need *need)
{
    struct range first_byte = {need->range.begin, need->range.begin + 1};
    return (lock->write || !need->write) &&
           range_contains(lock->range, need->whole ? need->range : first_byte);
}

static struct extent_lock *find(const struct lock_owner *owner, const struct lock_need *need)
{
    struct lock_entry *entry = entry_at(&owner->usable[true], need->range.begin);
    if (!entry && !need->write)
        entry = entry_at(&owner->usable[false], need->range.begin);
    return entry && serves(entry->lock, need) ? entry->lock : NULL;
}

static struct range in_whole_units(struct range range, int64_t unit)
{
    int64_t padding = (unit - range.end % unit) % unit;
    return (struct range){range.begin - range.begin % unit,
                          range.end + MIN(padding, INT64_MAX - range.end)};
}

/* The server calls back the node's own locks too, so it asks only up to the next of them. */
static struct range range_to_ask(struct lock_owner *owner, const struct lock_need *need)
{
    const struct storage_layout *layout = &owner->stream->view->file->layout;
    struct range range =
        in_whole_units(need->range, owner->domain->tokens ? layout->stripe_size : PAGE_BYTES);
    for (struct lock_entry *entry;
         need->whole && (entry = range_map_first_overlap(&owner->usable[true], range));)
        strike(entry->lock);
    range = free_around(&owner->usable[true], range, need->range.begin);
    return need->write ? range : free_around(&owner->usable[false], range, need->range.begin);
}

static struct extent_lock *ask(struct lock_owner *owner, const struct lock_need *need)
{
    struct extent_lock *lock =
        extent_lock_share(lock_new(owner, range_to_ask(owner, need), need->write));
    lock->kind = owner->stream->view->exact_locks ? LOCK_EXACT : LOCK_GROWING;
    lock->last_use = need->range.begin;
    enter(lock);
    if (owner->domain->tokens)
        owner->asking = lock;
    send_to_server(lock, lock_manager_request);
    return lock;
}

static void resume(void *arg)
{
    struct lock_need *need = arg;
    if (need->lock)
        callback_run(need->held);
    else
        extent_lock_take(need);
}

void extent_lock_take(struct lock_need *need)
{
    struct lock_owner *owner = owner_of(need->stream);
    struct extent_lock *lock = find(owner, need);
    if (lock && lock->arrived) {
        g_queue_unlink(&client_of(lock)->locks, &lock->in_client);
        g_queue_push_head_link(&client_of(lock)->locks, &lock->in_client);
        use(lock, need);
        callback_run(need->held);
        return;
    }
    if (!lock)
        lock = owner->asking ? owner->asking : ask(owner, need);
    wait_list_wait(&lock->waiting, CAUSE_FILE_LOCK, CALLBACK(resume, need))->subject = need;
}

void extent_lock_try(struct stream *stream, struct range range, bool write)
{
    struct lock_need need = {stream, range, .write = write};
    struct lock_owner *owner = owner_of(stream);
    if (!find(owner, &need))
        ask(owner, &need)->kind = LOCK_AHEAD;
}

void storage_lock_ahead(struct storage_file *file, struct place client, struct range range)
{
    if (file->volume->type->locking != LOCKING_EXTENTS)
        return;
    struct file_view *view = view_of(file, client);
    view->exact_locks = true;
    for (struct range piece; !range_is_empty(range); range.begin = piece.end) {
        piece = layout_first_piece(&file->layout, range);
        extent_lock_try(stream_of(view, layout_object_at(&file->layout, piece.begin)), piece, true);
    }
}

void extent_locks_clear(struct stream *stream, struct range range, bool write,
                        struct callback clear)
{
    struct extent_lock *lock = lock_new(owner_of(stream), in_whole_units(range, PAGE_BYTES), write);
    lock->kind = LOCK_AT_SERVER;
    lock->cleared = clear;
    lock_manager_request(lock);
}

static bool lapse_if_idle(struct extent_lock *lock)
{
    if (!lock->arrived || lock->users > 0 || lock->leaving)
        return false;
    struct lock_owner *owner = lock->owner;
    if (lock->write)
        writeback_flush_range(owner->stream->view, owner->object, lock->range, NO_CALLBACK);
    cache_forget(owner->stream->view, owner->object, lock->range);
    strike(lock);
    g_queue_unlink(&client_of(lock)->locks, &lock->in_client);
    lock_manager_cancel(lock);
    extent_lock_free(lock);
    return true;
}

static void lapse_oldest(struct client *client)
{
    for (GList *link = client->locks.tail, *newer;
         link && client->locks.length > MOST_LOCKS_PER_NODE; link = newer) {
        newer = link->prev;
        lapse_if_idle(link->data);
    }
}

void extent_locks_drop_idle(struct file_view *view)
{
    for (int i = 0; i < layout_object_count(&view->file->layout); i++)
        for (int write = 0; write < 2 && view->streams[i] && view->streams[i]->locks; write++) {
            const struct range_map *map = &view->streams[i]->locks->usable[write];
            struct range left = WHOLE_FILE;
            for (struct lock_entry *entry; (entry = range_map_first_overlap(map, left));) {
                left.begin = entry->range.end;
                lapse_if_idle(entry->lock);
            }
        }
}

static void make_usable(struct extent_lock *lock)
{
    enter(lock);
    g_queue_push_head_link(&client_of(lock)->locks, &lock->in_client);
}

static struct extent_lock *held_lock_new(struct lock_owner *owner, struct range range, bool write,
                                         int64_t last_use)
{
    struct extent_lock *lock = lock_new(owner, range, write);
    lock->arrived = true;
    lock->last_use = CLAMP(last_use, range.begin, range.end - 1);
    make_usable(lock);
    return lock;
}

void extent_lock_adopt(struct stream *stream, struct range range, bool write, int64_t last_use)
{
    lock_manager_adopt(held_lock_new(owner_of(stream), range, write, last_use));
}

struct extent_lock *extent_lock_split(struct extent_lock *lock, struct range kept)
{
    strike(lock);
    struct extent_lock *rest = held_lock_new(lock->owner, kept, lock->write, lock->last_use);
    if (kept.begin == lock->range.begin)
        lock->range.begin = kept.end;
    else
        lock->range.end = kept.begin;
    return rest;
}

/* Those who waited use the lock once, even if it has been called back already. A grant tells the
 * object's size, which holds as far as the lock reaches. */
void extent_lock_granted(void *arg)
{
    struct extent_lock *lock = arg;
    struct stream *stream = lock->owner->stream;
    stream->known_size = MAX(stream->known_size, MIN(stream_object(stream)->stored,
                                                     stream_range(stream, lock->range).end));
    lock->owner->asking = NULL;
    lock->arrived = true;
    strike(lock);
    if (!lock->recalled)
        make_usable(lock);
    for (struct waiter *each = wait_list_first(&lock->waiting); each; each = waiter_next(each))
        if (serves(lock, each->subject))
            use(lock, each->subject);
    wait_list_broadcast(&lock->waiting);
    extent_lock_put(lock);
    lapse_oldest(stream->view->client);
}

void extent_lock_refused(void *arg)
{
    struct extent_lock *lock = arg;
    strike(lock);
    wait_list_broadcast(&lock->waiting);
    extent_lock_free(lock);
}

static void send_back(void *arg)
{
    send_to_server(arg, lock_manager_return);
}

static void flushed(void *arg)
{
    struct extent_lock *lock = arg;
    struct lock_owner *owner = lock->owner;
    if (lock->revocation.rival != owner)
        cache_forget(owner->stream->view, owner->object, lock->range);
    engine_after(client_of(lock)->volume->settings->fs_revoke_time, CAUSE_FILE_LOCK,
                 CALLBACK(send_back, lock));
}

static void give_up_if_idle(struct extent_lock *lock)
{
    if (!lock->recalled || lock->users > 0)
        return;
    if (lock->write)
        lock->revocation.flushed = writeback_flush_range(
            lock->owner->stream->view, lock->owner->object, lock->range, CALLBACK(flushed, lock));
    else
        flushed(lock);
}

void extent_lock_recalled(void *arg)
{
    struct extent_lock *lock = arg;
    lock->recalled = true;
    strike(lock);
    if (lock->arrived)
        g_queue_unlink(&client_of(lock)->locks, &lock->in_client);
    give_up_if_idle(lock);
}

struct extent_lock *extent_lock_share(struct extent_lock *lock)
{
    if (lock)
        lock->users++;
    return lock;
}

void extent_lock_put(struct extent_lock *lock)
{
    if (lock) {
        lock->users--;
        give_up_if_idle(lock);
    }
}
