#include "mpi/request/watch.h"

#include <string.h>

enum { SHORTEST_WATCHED = 64, COMPARED_AT_ONCE = 256 };

enum state { STATE_UNREAD, STATE_IDLE, STATE_PENDING, STATE_COMPLETE };

struct request_watch {
    int64_t number;
    int count, capacity;
    MPI_Request *handles;
    uint8_t *states;
};

/* The first place from `from` on that is in that state, or else the count. */
static int find(const struct request_watch *watch, int from, enum state state)
{
    const uint8_t *found = memchr(watch->states + from, (int)state, (size_t)(watch->count - from));
    return found ? (int)(found - watch->states) : watch->count;
}

static void drop(struct request_watch *watch, int place)
{
    struct request *request =
        watch->states[place] == STATE_UNREAD ? NULL : request_of(watch->handles[place]);
    if (request)
        request->watched_at = 0;
    watch->states[place] = STATE_UNREAD;
}

static void resize(struct request_watch *watch, int count)
{
    for (int place = count; place < watch->count; place++)
        drop(watch, place);
    if (count > watch->capacity) {
        watch->capacity = (int)MIN(MAX(count, 2 * (int64_t)watch->capacity), INT_MAX);
        watch->handles = g_renew(MPI_Request, watch->handles, (size_t)watch->capacity);
        watch->states = g_renew(uint8_t, watch->states, (size_t)watch->capacity);
    }
    for (int place = watch->count; place < count; place++) {
        watch->handles[place] = MPI_REQUEST_NULL;
        watch->states[place] = STATE_UNREAD;
    }
    watch->count = count;
}

static void drop_changed(struct request_watch *watch, const MPI_Request *handles, int first,
                         int end)
{
    if (memcmp(watch->handles + first, handles + first, (size_t)(end - first) * sizeof *handles) ==
        0)
        return;
    if (end - first > COMPARED_AT_ONCE) {
        drop_changed(watch, handles, first, first + (end - first) / 2);
        drop_changed(watch, handles, first + (end - first) / 2, end);
        return;
    }
    for (int place = first; place < end; place++)
        if (watch->handles[place] != handles[place])
            drop(watch, place);
}

static bool read_place(struct request_watch *watch, int place, MPI_Request handle)
{
    struct request *request = request_of(handle);
    if (request ? request->watched_at != 0 : handle != MPI_REQUEST_NULL)
        return false;
    if (request)
        request->watched_at = place + 1;
    watch->handles[place] = handle;
    watch->states[place] = !request || !request->active ? STATE_IDLE
                           : request->complete          ? STATE_COMPLETE
                                                        : STATE_PENDING;
    return true;
}

int64_t watch_follow(const MPI_Request *handles, int count)
{
    if (count < SHORTEST_WATCHED)
        return 0;
    struct process *process = process_current();
    if (!process->watch)
        process->watch = g_new0(struct request_watch, 1);
    struct request_watch *watch = process->watch;
    watch->number++;
    resize(watch, count);
    drop_changed(watch, handles, 0, count);
    for (int place = 0; (place = find(watch, place, STATE_UNREAD)) < count; place++)
        if (!read_place(watch, place, handles[place]))
            return 0;
    return watch->number;
}

bool watch_is_current(int64_t number)
{
    return number != 0 && process_current()->watch->number == number;
}

int watch_first_that_is(int from, bool complete)
{
    const struct request_watch *watch = process_current()->watch;
    int place = find(watch, from, complete ? STATE_COMPLETE : STATE_PENDING);
    return place < watch->count ? place : MPI_UNDEFINED;
}

void watch_note_complete(const struct request *request)
{
    if (request->watched_at && request->active)
        request->owner->watch->states[request->watched_at - 1] = STATE_COMPLETE;
}

/* Its handle will mostly have been made null by the time that the list comes again. */
void watch_forget(struct request *request)
{
    if (!request->watched_at)
        return;
    struct request_watch *watch = request->owner->watch;
    watch->handles[request->watched_at - 1] = MPI_REQUEST_NULL;
    watch->states[request->watched_at - 1] = STATE_UNREAD;
    request->watched_at = 0;
}
