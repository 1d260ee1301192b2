#include "models/storage/lock_manager.h"

#include "event/storage.h"

/* Lustre's rules for growing a lock among many others. */
enum { MOST_WAITING_TO_GROW_DOWN = 4, MOST_RIVALS_TO_GROW_FREELY = 32, CROWDED_GROWTH = 32 << 20 };

static callback_function consider, grant_or_wait, release;

static void send_to_owner(struct extent_lock *lock, callback_function *arrived)
{
    volume_send(lock->owner->domain->object->device->place,
                lock->owner->stream->view->client->place, 0, TRAFFIC_FILE_LOCK,
                CALLBACK(arrived, lock));
}

/* A lock that the server takes for itself is no request of its own. */
void lock_manager_request(void *arg)
{
    struct extent_lock *lock = arg;
    if (lock->kind == LOCK_AT_SERVER) {
        consider(lock);
        return;
    }
    struct device *server = lock->owner->domain->object->device;
    book_turn(&server->locks_free_at, server->volume->settings->fs_lock_time);
    engine_at(server->locks_free_at, CAUSE_FILE_LOCK, CALLBACK(consider, lock));
}

static void enter(struct extent_lock *lock)
{
    struct lock_domain *domain = lock->owner->domain;
    if (lock->write)
        range_map_insert(&domain->writers, lock);
    else
        g_queue_push_tail_link(&domain->readers, &lock->in_domain);
}

static void strike(struct extent_lock *lock)
{
    struct lock_domain *domain = lock->owner->domain;
    if (lock->write)
        range_map_remove(&domain->writers, lock);
    else
        g_queue_unlink(&domain->readers, &lock->in_domain);
}

static void set_granted(struct extent_lock *lock, bool granted)
{
    lock->granted = granted;
    lock->owner->domain->granted[lock->write] += granted ? 1 : -1;
}

void lock_manager_adopt(struct extent_lock *lock)
{
    set_granted(lock, true);
    enter(lock);
}

void lock_manager_cancel(struct extent_lock *lock)
{
    strike(lock);
    set_granted(lock, false);
}

static bool conflict(const struct extent_lock *a, const struct extent_lock *b)
{
    return (a->write || b->write) && range_overlaps(a->range, b->range);
}

/* A token's holder keeps the side of `wanted` on which it last worked. */
static void split_off_kept_side(struct extent_lock *lock, struct range wanted)
{
    struct range kept = lock->last_use >= wanted.end
                            ? (struct range){wanted.end, lock->range.end}
                            : (struct range){lock->range.begin, wanted.begin};
    if (range_is_empty(kept))
        return;
    lock_manager_adopt(extent_lock_split(lock, kept));
}

static void call_back(struct extent_lock *lock, const struct extent_lock *request)
{
    struct lock_domain *domain = lock->owner->domain;
    strike(lock);
    if (domain->tokens && lock->arrived)
        split_off_kept_side(lock, request->range);
    lock->leaving = true;
    lock->revocation.rival = request->owner;
    lock->revocation.wanted = request->range;
    lock->revocation.start = engine_now();
    g_queue_push_tail_link(&domain->leaving, &lock->in_domain);
    send_to_owner(lock, extent_lock_recalled);
}

static bool conflicts_with_any(const struct extent_lock *lock, const GQueue *others)
{
    for (const GList *link = others->head; link; link = link->next)
        if (conflict(lock, link->data))
            return true;
    return false;
}

static bool is_contested(const struct extent_lock *lock)
{
    const struct lock_domain *domain = lock->owner->domain;
    return range_map_first_overlap(&domain->writers, lock->range) ||
           conflicts_with_any(lock, &domain->readers) || conflicts_with_any(lock, &domain->leaving);
}

static void consider(void *arg)
{
    struct extent_lock *lock = arg, *other;
    struct lock_domain *domain = lock->owner->domain;
    if (lock->kind == LOCK_AHEAD && is_contested(lock)) {
        send_to_owner(lock, extent_lock_refused);
        return;
    }
    lock->order = ++domain->requests;
    while ((other = range_map_first_overlap(&domain->writers, lock->range)))
        call_back(other, lock);
    for (GList *link = lock->write ? domain->readers.head : NULL; link;) {
        other = link->data;
        link = link->next;
        if (conflict(other, lock))
            call_back(other, lock);
    }
    if (lock->kind != LOCK_AT_SERVER)
        enter(lock);
    grant_or_wait(lock);
}

static void stop_at(struct range *room, struct range wanted, const struct extent_lock *other)
{
    if (other && other->range.end <= wanted.begin)
        room->begin = MAX(room->begin, other->range.end);
    else if (other)
        room->end = MIN(room->end, other->range.begin);
}

/* Returns how many of `others` have a mode that conflicts. */
static int stop_at_each(struct range *room, const struct extent_lock *lock, const GQueue *others)
{
    int rivals = 0;
    for (const GList *link = others->head; link; link = link->next) {
        const struct extent_lock *other = link->data;
        if (lock->write || other->write) {
            stop_at(room, lock->range, other);
            rivals++;
        }
    }
    return rivals;
}

/* Lustre's rules count the granted locks of a conflicting mode and the waiting ones apart, and the
 * node's own among both. */
static struct range limit_growth(const struct extent_lock *lock, struct range room, int rivals)
{
    const struct lock_domain *domain = lock->owner->domain;
    struct range wanted = lock->range;
    int granted = domain->granted[true] + (lock->write ? domain->granted[false] : 0);
    int waiting = rivals - granted;
    if (granted > 0 || waiting > MOST_WAITING_TO_GROW_DOWN)
        room.begin = wanted.begin;
    /* The object has one stripe in each cycle of the file. */
    int64_t crowded = (int64_t)CROWDED_GROWTH *
                      layout_width_at(&lock->owner->stream->view->file->layout, wanted.begin);
    if (lock->write && MAX(granted, waiting) > MOST_RIVALS_TO_GROW_FREELY &&
        range_length(wanted) < crowded && room.end - wanted.begin > crowded)
        room.end = wanted.begin + crowded;
    return room;
}

static void grow(struct extent_lock *lock)
{
    struct lock_domain *domain = lock->owner->domain;
    struct range wanted = lock->range, room = {0, INT64_MAX};
    stop_at(&room, wanted, range_map_last_beginning_before(&domain->writers, wanted.begin));
    stop_at(&room, wanted, range_map_first_ending_after(&domain->writers, wanted.end));
    int rivals = range_map_count(&domain->writers) - lock->write;
    rivals += stop_at_each(&room, lock, &domain->leaving);
    if (lock->write)
        rivals += stop_at_each(&room, lock, &domain->readers);
    lock->range = domain->tokens ? room : limit_growth(lock, room, rivals);
}

/* A request waits for one lock at a time: the last of the earlier ones that conflict with it. */
static void grant_or_wait(void *arg)
{
    struct extent_lock *lock = arg;
    for (GList *link = lock->owner->domain->leaving.tail; link; link = link->prev) {
        struct extent_lock *other = link->data;
        if (other->order < lock->order && conflict(other, lock)) {
            wait_list_add(&other->blocked, CALLBACK(grant_or_wait, lock));
            return;
        }
    }
    if (lock->kind == LOCK_AT_SERVER) {
        struct callback cleared = lock->cleared;
        extent_lock_free(lock);
        callback_run(cleared);
        return;
    }
    if (!lock->leaving && lock->kind == LOCK_GROWING)
        grow(lock);
    set_granted(lock, true);
    send_to_owner(lock, extent_lock_granted);
}

/* What was written under a lock is committed before another node may see it. */
void lock_manager_return(void *arg)
{
    struct extent_lock *lock = arg;
    const struct lock_domain *domain = lock->owner->domain;
    if (lock->write && !domain->tokens)
        server_commit(domain->object, CAUSE_FILE_LOCK, CALLBACK(release, lock));
    else
        release(lock);
}

static void release(void *arg)
{
    struct extent_lock *lock = arg;
    const struct lock_owner *owner = lock->owner, *rival = lock->revocation.rival;
    g_queue_unlink(&owner->domain->leaving, &lock->in_domain);
    set_granted(lock, false);
    if (rival != owner)
        lock_revoke_event_emit(&(struct lock_revoke_event){
            owner->stream->view->file->name->path, owner->domain->object->device->id,
            owner->stream->view->client->place.host, rival->stream->view->client->place.host,
            lock->revocation.wanted, lock->revocation.flushed, lock->revocation.start,
            engine_now()});
    wait_list_broadcast(&lock->blocked);
    extent_lock_free(lock);
}
