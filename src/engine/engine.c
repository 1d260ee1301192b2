#include "engine/engine.h"

#include "base/fetch.h"
#include "base/message.h"
#include "engine/queue.h"

#include <signal.h>

enum { HEARTBEAT_EVENTS = 256 };

struct engine engine;

static struct event_queue queue;
static struct queued_event *newest;
static const struct engine_partner *partner;
static const struct engine_driver *driver;
static void (*heartbeat)(void);
static sim_time gate_time = TIME_NEVER, (*pass_gate)(void);
static volatile sig_atomic_t stopping;

/* Most events schedule one other. That one takes over the running event's path, to which its delays
 * are added only when the running event has ended, so nothing is copied. */
static struct {
    bool named;
    int count;
    struct path_part delays[ENGINE_MOST_PARTS];
} heir;

static void leave_path(void)
{
    if (!heir.named) {
        path_release(engine.path);
        return;
    }
    heir.named = false;
    for (int i = 0; i < heir.count; i++)
        path_add(engine.path, heir.delays[i]);
}

static struct path *share_path(void)
{
    return heir.named ? path_copy(engine.path) : path_hold(engine.path);
}

static inline sim_time time_after(sim_time when, struct delay delay)
{
    g_assert(delay.duration >= 0);
    if (G_UNLIKELY(delay.duration >= TIME_LIMIT - when))
        message_fatal("simulated time would pass its limit of %d days, in a delay for %s",
                      (int)(TIME_LIMIT / TIME_SECOND / 86400), cause_name(delay.cause));
    return when + delay.duration;
}

/* The running event's path, and then these delays. */
static inline struct path *path_after(const struct delay *parts, int count)
{
    if (!heir.named && path_is_unshared(engine.path)) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            heir.delays[kept] = (struct path_part){parts[i].cause, engine.site, parts[i].duration};
            kept += parts[i].duration > 0;
        }
        heir.named = true;
        heir.count = kept;
        return engine.path;
    }
    struct path *path = path_copy(engine.path);
    for (int i = 0; i < count; i++)
        if (parts[i].duration > 0)
            path_add(path, (struct path_part){parts[i].cause, engine.site, parts[i].duration});
    return path;
}

static inline void schedule(const struct delay *parts, int count, struct callback callback)
{
    static const struct prefetch guess = {2 * (size_t)CACHE_LINE, NULL, NULL};
    sim_time when = engine.now;
    for (int i = 0; i < count; i++)
        when = time_after(when, parts[i]);
    struct path *path = when == engine.now ? share_path() : path_after(parts, count);
    newest = event_queue_add(&queue, when);
    *newest = (struct queued_event){when, callback, path, &guess, engine.site};
    engine.events_pending++;
}

void engine_after(sim_time delay, enum cause cause, struct callback callback)
{
    schedule(&(struct delay){delay, cause}, 1, callback);
}

void engine_after_parts(const struct delay *parts, int count, struct callback callback)
{
    g_assert(count <= ENGINE_MOST_PARTS);
    schedule(parts, count, callback);
}

void engine_expect(const struct prefetch *prefetch)
{
    if (prefetch)
        newest->prefetch = prefetch;
}

bool engine_has_more_now(void)
{
    return event_queue_next_time(&queue) == engine.now;
}

sim_time engine_next_time(void)
{
    return event_queue_next_time(&queue);
}

struct engine_mark engine_mark(void)
{
    return (struct engine_mark){share_path(), engine.now, engine.site};
}

void engine_mark_resume(struct engine_mark mark, enum cause waited_for)
{
    leave_path();
    engine.site = mark.site;
    engine.path =
        path_extend(mark.path, (struct path_part){waited_for, mark.site, engine.now - mark.time});
}

void engine_move_part(struct path_part part, site_id to)
{
    struct path *path = share_path();
    leave_path();
    path = path_extend(path, (struct path_part){part.cause, to, part.duration});
    engine.path = path_extend(path, (struct path_part){part.cause, part.site, -part.duration});
}

void engine_rewind(struct engine_mark mark)
{
    engine.now = mark.time;
    engine_mark_resume(mark, CAUSE_SOFTWARE);
}

void engine_set_partner(const struct engine_partner *new_partner)
{
    partner = new_partner;
}

void engine_set_driver(const struct engine_driver *new_driver)
{
    driver = new_driver;
}

void engine_set_heartbeat(void (*new_heartbeat)(void))
{
    heartbeat = new_heartbeat;
}

void engine_set_gate(sim_time time, sim_time (*pass)(void))
{
    gate_time = time;
    pass_gate = pass;
}

static void move_clock(sim_time when, enum cause cause)
{
    struct engine_mark mark = engine_mark();
    engine.now = time_after(engine.now, (struct delay){MAX(when - engine.now, 0), cause});
    engine_mark_resume(mark, cause);
}

/* Returns false if the run is to stop at one. */
static bool pass_gates(void)
{
    for (sim_time next = engine_next_time();
         next != TIME_NEVER && next >= gate_time && !stopping;) {
        move_clock(gate_time, CAUSE_COMPUTE);
        gate_time = pass_gate();
    }
    return !stopping;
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
    move_clock(reached, CAUSE_BANDWIDTH);
    partner->report();
    return true;
}

static void run_events(G_GNUC_UNUSED void *unused)
{
    while (!stopping) {
        if (G_UNLIKELY(driver) && driver->holds_back(event_queue_next_time(&queue)))
            continue;
        if (partner && advance_partner())
            continue;
        if (G_UNLIKELY(gate_time != TIME_NEVER) && !pass_gates())
            break;
        const struct queued_event *event = event_queue_take(&queue);
        if (!event)
            break;
        leave_path();
        engine.now = event->time;
        engine.path = event->path;
        engine.site = event->site;
        engine.events_run++;
        engine.events_pending--;
        callback_run(event->callback);
        if (heartbeat && engine.events_run % HEARTBEAT_EVENTS == 0)
            heartbeat();
    }
    stopping = false;
}

void engine_run(void)
{
    if (driver)
        driver->run(CALLBACK(run_events, NULL));
    else
        run_events(NULL);
}

void engine_stop(void)
{
    stopping = true;
}

bool engine_is_stopping(void)
{
    return stopping;
}

void engine_reset(void)
{
    leave_path();
    for (const struct queued_event *event; (event = event_queue_take(&queue));)
        path_release(event->path);
    queue.base = queue.horizon = 0;
    engine = (struct engine){0};
    partner = NULL;
    stopping = false;
}
