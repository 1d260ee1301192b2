#include "engine/engine.h"

#include "base/message.h"
#include "engine/queue.h"

#include <signal.h>

enum { HEARTBEAT_EVENTS = 256 };

struct engine engine;

static struct event_queue queue;
static struct queued_event *newest;
static const struct engine_partner *partner;
static void (*heartbeat)(void);
static volatile sig_atomic_t stopping;

static inline void schedule(sim_time when, struct path *path, struct callback callback)
{
    newest = event_queue_add(&queue, when);
    *newest = (struct queued_event){when, callback, path, {NULL, NULL}, engine.site};
    engine.events_pending++;
}

void engine_expect(const void *memory)
{
    newest->expected[newest->expected[0] != NULL] = memory;
}

static inline struct path *add_delay(struct path *path, sim_time *when, struct delay delay)
{
    if (delay.duration == 0)
        return path;
    g_assert(delay.duration > 0);
    if (delay.duration >= TIME_LIMIT - *when)
        message_fatal("simulated time would pass its limit of %d days, in a delay for %s",
                      (int)(TIME_LIMIT / TIME_SECOND / 86400), cause_name(delay.cause));
    *when += delay.duration;
    return path_extend(path, delay.cause, engine.site, delay.duration);
}

void engine_after(sim_time delay, enum cause cause, struct callback callback)
{
    sim_time when = engine.now;
    struct path *path = add_delay(path_hold(engine.path), &when, (struct delay){delay, cause});
    schedule(when, path, callback);
}

void engine_after_parts(const struct delay *parts, int count, struct callback callback)
{
    sim_time when = engine.now;
    struct path *path = path_hold(engine.path);
    for (int i = 0; i < count; i++)
        path = add_delay(path, &when, parts[i]);
    schedule(when, path, callback);
}

struct engine_mark engine_mark(void)
{
    return (struct engine_mark){path_hold(engine.path), engine.now, engine.site};
}

void engine_mark_resume(struct engine_mark mark, enum cause waited_for)
{
    path_release(engine.path);
    engine.site = mark.site;
    struct delay wait = {engine.now - mark.time, waited_for};
    engine.path = add_delay(mark.path, &mark.time, wait);
}

void engine_set_partner(const struct engine_partner *new_partner)
{
    partner = new_partner;
}

void engine_set_heartbeat(void (*new_heartbeat)(void))
{
    heartbeat = new_heartbeat;
}

/* Returns true if the partner had something to report before the next event. */
static bool advance_partner(void)
{
    sim_time next = event_queue_next_time(&queue);
    if (next == engine.now)
        return false;
    sim_time reached = partner->advance(next);
    if (reached >= next)
        return false;
    struct delay passed = {MAX(reached - engine.now, 0), CAUSE_BANDWIDTH};
    engine.path = add_delay(engine.path, &engine.now, passed);
    partner->report();
    return true;
}

void engine_run(void)
{
    while (!stopping) {
        if (partner && advance_partner())
            continue;
        struct queued_event event;
        if (!event_queue_take(&queue, &event))
            break;
        path_release(engine.path);
        engine.now = event.time;
        engine.path = event.path;
        engine.site = event.site;
        engine.events_run++;
        engine.events_pending--;
        callback_run(event.callback);
        if (heartbeat && engine.events_run % HEARTBEAT_EVENTS == 0)
            heartbeat();
    }
    stopping = false;
}

void engine_stop(void)
{
    stopping = true;
}

void engine_reset(void)
{
    for (struct queued_event event; event_queue_take(&queue, &event);)
        path_release(event.path);
    path_release(engine.path);
    queue.last = 0;
    engine = (struct engine){0};
    partner = NULL;
    stopping = false;
}
