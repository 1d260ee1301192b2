#include "models/storage/lock_manager.h"

#include "event/storage.h"

/* Lustre's rules for growing a lock among many others. */
enum { MOST_RIVALS_TO_GROW_DOWN = 4, MOST_RIVALS_TO_GROW_FREELY = 32, CROWDED_GROWTH = 32 << 20 };

static void send_to_owner(struct extent_lock *lock, void (*arrived)(void *arg))
{
    volume_send(lock->owner->domain->server->place, lock->owner->view->client->place, 0,
                TRAFFIC_FILE_LOCK, CALLBACK(arrived, lock));
}

static void enter(struct extent_lock *lock)
{
    struct lock_domain *domain = lock->owner->domain;
    if (lock->write)
        range_map_insert(&domain->writers, lock);
    else
        g_queue_push_tail_link(&domain->readers, &lock->in_domain);
}

void lock_manager_cancel(struct extent_lock *lock)
{
    struct lock_domain *domain = lock->owner->domain;
    if (lock->write)
        range_map_remove(&domain->writers, lock);
    else
        g_queue_unlink(&domain->readers, &lock->in_domain);
}

/* A token's holder keeps the side of `wanted` on which it last worked. */
static void split_off_kept_side(struct extent_lock *lock, struct range wanted)
{
    bool keeps_upper = lock->last_use >= wanted.end;
    struct range kept = keeps_upper ? (struct range){wanted.end, lock->range.end}
                                    : (struct range){lock->range.begin, wanted.begin};
    if (range_is_empty(kept))
        return;
    *(keeps_upper ? &lock->range.end : &lock->range.begin) = keeps_upper ? kept.begin : kept.end;
    struct extent_lock *rest = extent_lock_new(lock->owner, kept, lock->write);
    rest->last_use = lock->last_use;
    enter(rest);
    extent_lock_list(rest);
}

static void call_back(struct extent_lock *lock, const struct extent_lock *request)
{
    struct lock_domain *domain = lock->owner->domain;
    lock_manager_cancel(lock);
    if (domain->tokens && lock->listed)
        split_off_kept_side(lock, request->range);
    lock->leaving = true;
    lock->revocation.rival = request->owner;
    lock->revocation.wanted = request->range;
    lock->revocation.start = engine_now();
    g_queue_push_tail_link(&domain->leaving, &lock->in_domain);
    send_to_owner(lock, extent_lock_recalled);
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

    if (!domain->tokens && rivals > MOST_RIVALS_TO_GROW_DOWN)
        room.begin = wanted.begin;
    /* The object has one stripe in each cycle of the file. */
    int64_t crowded =
        (int64_t)CROWDED_GROWTH * layout_width_at(&lock->owner->view->file->layout, wanted.begin);
    if (!domain->tokens && lock->write && rivals > MOST_RIVALS_TO_GROW_FREELY &&
        room.end - wanted.begin > crowded)
        room.end = MAX(wanted.end, wanted.begin + crowded);
    lock->range = room;
}

/* A request waits for one lock at a time: the last of the earlier ones that conflict with it. */
static void grant_or_wait(void *arg)
{
    struct extent_lock *lock = arg;
    for (GList *link = lock->owner->domain->leaving.tail; link; link = link->prev) {
        struct extent_lock *other = link->data;
        if (other->order < lock->order && (other->write || lock->write) &&
            range_overlaps(other->range, lock->range)) {
            wait_list_add(&other->blocked, CALLBACK(grant_or_wait, lock));
            return;
        }
    }
    if (!lock->leaving)
        grow(lock);
    send_to_owner(lock, extent_lock_granted);
}

static void consider(void *arg)
{
    struct extent_lock *lock = arg, *other;
    struct lock_domain *domain = lock->owner->domain;
    lock->order = ++domain->requests;
    while ((other = range_map_first_overlap(&domain->writers, lock->range)))
        call_back(other, lock);
    for (GList *link = lock->write ? domain->readers.head : NULL; link;) {
        other = link->data;
        link = link->next;
        if (range_overlaps(other->range, lock->range))
            call_back(other, lock);
    }
    enter(lock);
    grant_or_wait(lock);
}

void lock_manager_request(void *arg)
{
    struct extent_lock *lock = arg;
    struct device *server = lock->owner->domain->server;
    book_turn(&server->locks_free_at, server->volume->settings->fs_lock_time);
    engine_at(server->locks_free_at, CAUSE_FILE_LOCK, CALLBACK(consider, lock));
}

void lock_manager_return(void *arg)
{
    struct extent_lock *lock = arg;
    const struct lock_owner *owner = lock->owner, *rival = lock->revocation.rival;
    g_queue_unlink(&owner->domain->leaving, &lock->in_domain);
    if (rival != owner)
        lock_revoke_event_emit(&(struct lock_revoke_event){
            owner->view->file->name->path, owner->domain->server->id,
            owner->view->client->place.host, rival->view->client->place.host,
            lock->revocation.wanted, lock->revocation.flushed, lock->revocation.start,
            engine_now()});
    wait_list_broadcast(&lock->blocked);
    extent_lock_free(lock);
}
