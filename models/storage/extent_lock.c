#include "models/storage/extent_lock.h"

#include "models/storage/cache.h"
#include "models/storage/lock_manager.h"
#include "models/storage/writeback.h"

/* A node lets the locks that it used longest ago lapse. */
enum { MOST_LOCKS_PER_OWNER = 256 };

static struct pool locks = POOL_OF(struct extent_lock);

struct extent_lock *extent_lock_new(struct lock_owner *owner, struct range range, bool write)
{
    struct extent_lock *lock = pool_take(&locks);
    *lock = (struct extent_lock){.range = range,
                                 .owner = owner,
                                 .write = write,
                                 .in_domain.data = lock,
                                 .in_owner.data = lock};
    return lock;
}

void extent_lock_free(struct extent_lock *lock)
{
    pool_give(&locks, lock);
}

void extent_lock_list(struct extent_lock *lock)
{
    g_queue_push_head_link(&lock->owner->locks, &lock->in_owner);
    lock->listed = true;
}

static void unlist(struct extent_lock *lock)
{
    if (lock->listed)
        g_queue_unlink(&lock->owner->locks, &lock->in_owner);
    lock->listed = false;
}

static struct lock_owner *owner_of(struct file_view *view, int64_t offset)
{
    struct storage_file *file = view->file;
    bool tokens = file->volume->type->locking == LOCKING_TOKENS;
    int index = tokens ? 0 : layout_object_at(&file->layout, offset);
    struct stream *stream = stream_of(view, index);
    if (stream->locks)
        return stream->locks;
    struct file_object *object = &file->objects[index];
    if (!object->locks) {
        object->locks = g_new(struct lock_domain, 1);
        *object->locks = (struct lock_domain){.server = object->device, .tokens = tokens};
    }
    stream->locks = g_new(struct lock_owner, 1);
    *stream->locks = (struct lock_owner){
        .view = view, .object = tokens ? ALL_OBJECTS : index, .domain = object->locks};
    return stream->locks;
}

static void send_to_server(struct extent_lock *lock, void (*arrived)(void *arg))
{
    volume_send(lock->owner->view->client->place, lock->owner->domain->server->place, 0,
                TRAFFIC_FILE_LOCK, CALLBACK(arrived, lock));
}

static bool serves(const struct extent_lock *lock, const struct lock_need *need)
{
    return (lock->write || !need->write) && lock->range.begin <= need->range.begin &&
           need->range.begin < lock->range.end;
}

static bool use_listed_lock(struct lock_owner *owner, struct lock_need *need)
{
    GList *link = owner->locks.head;
    while (link && !serves(link->data, need))
        link = link->next;
    if (!link)
        return false;
    struct extent_lock *lock = link->data;
    unlist(lock);
    extent_lock_list(lock);
    lock->last_use = need->range.begin;
    need->lock = extent_lock_share(lock);
    need->range.end = MIN(need->range.end, lock->range.end);
    return true;
}

static void ask(struct lock_owner *owner, const struct lock_need *need)
{
    int64_t unit = owner->domain->tokens ? owner->view->file->layout.stripe_size : PAGE_BYTES;
    int64_t padding = (unit - need->range.end % unit) % unit;
    struct range range = {need->range.begin - need->range.begin % unit,
                          need->range.end + MIN(padding, INT64_MAX - need->range.end)};
    for (const GList *link = owner->locks.head; link; link = link->next) {
        const struct extent_lock *own = link->data;
        if (own->write && own->range.begin > need->range.begin)
            range.end = MIN(range.end, own->range.begin);
    }
    owner->asking = extent_lock_share(extent_lock_new(owner, range, need->write));
    send_to_server(owner->asking, lock_manager_request);
}

void extent_lock_take(struct file_view *view, struct lock_need *need, struct callback held)
{
    struct lock_owner *owner = owner_of(view, need->range.begin);
    if (use_listed_lock(owner, need)) {
        callback_run(held);
        return;
    }
    wait_list_wait(&owner->waiting, CAUSE_FILE_LOCK, held)->subject = need;
    if (!owner->asking)
        ask(owner, need);
}

static void drop_idle(struct lock_owner *owner, unsigned keep)
{
    for (GList *link = owner->locks.tail; link && owner->locks.length > keep;) {
        struct extent_lock *lock = link->data;
        link = link->prev;
        if (lock->users == 0 && !lock->leaving) {
            cache_forget(owner->view, owner->object, lock->range);
            unlist(lock);
            lock_manager_cancel(lock);
            extent_lock_free(lock);
        }
    }
}

void extent_locks_drop_idle(struct file_view *view)
{
    for (int i = 0; i < layout_object_count(&view->file->layout); i++)
        if (view->streams[i] && view->streams[i]->locks)
            drop_idle(view->streams[i]->locks, 0);
}

/* Those who waited use the lock once, even if it has been called back already. */
void extent_lock_granted(void *arg)
{
    struct extent_lock *lock = arg;
    struct lock_owner *owner = lock->owner;
    owner->asking = NULL;
    extent_lock_list(lock);
    for (struct waiter *waiter = wait_list_first(&owner->waiting), *next; waiter; waiter = next) {
        next = waiter_next(waiter);
        if (serves(lock, waiter->subject) && use_listed_lock(owner, waiter->subject))
            waiter_wake(waiter);
    }
    if (lock->recalled)
        unlist(lock);
    extent_lock_put(lock);
    drop_idle(owner, MOST_LOCKS_PER_OWNER);
    if (wait_list_first(&owner->waiting))
        ask(owner, wait_list_first(&owner->waiting)->subject);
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
        cache_forget(owner->view, owner->object, lock->range);
    engine_after(owner->view->file->volume->settings->fs_revoke_time, CAUSE_FILE_LOCK,
                 CALLBACK(send_back, lock));
}

static void give_up_if_idle(struct extent_lock *lock)
{
    if (!lock->recalled || lock->users > 0)
        return;
    if (lock->write)
        lock->revocation.flushed =
            writeback_flush(lock->owner->view, lock->owner->object, CALLBACK(flushed, lock));
    else
        flushed(lock);
}

void extent_lock_recalled(void *arg)
{
    struct extent_lock *lock = arg;
    lock->recalled = true;
    unlist(lock);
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
