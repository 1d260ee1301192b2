/* The clock and the event loop. Events run in order of time, and at equal times in the order in
 * which they were scheduled. They run on the main stack, so they must not block. */
#pragma once

#include "base/callback.h"
#include "engine/critical_path.h"

#include <stdbool.h>

/* Written only through the functions below. */
extern struct engine {
    sim_time now;
    struct path *path; /* the critical path up to now, for the running event */
    site_id site;      /* the call on whose behalf the running event works */
    uint64_t events_run, events_pending;
} engine;

static inline sim_time engine_now(void)
{
    return engine.now;
}

/* Runs `callback` after `delay`, which may be 0. There is no cancelling: let a stale event find
 * that it has nothing to do. Ends the run if the time passes TIME_LIMIT. */
void engine_after(sim_time delay, enum cause cause, struct callback callback);

static inline void engine_at(sim_time when, enum cause cause, struct callback callback)
{
    engine_after(when - engine.now, cause, callback);
}

/* Runs `callback` as a new event at the present time. */
static inline void engine_soon(struct callback callback)
{
    engine_after(0, CAUSE_SOFTWARE, callback);
}

/* One part of a delay that has several causes, such as queueing and then service. */
struct delay {
    sim_time duration;
    enum cause cause;
};

enum { ENGINE_MOST_PARTS = 3 };

/* Runs `callback` after the sum of the parts. */
void engine_after_parts(const struct delay *parts, int count, struct callback callback);

enum { PREFETCH_MOST_BYTES = 256 };

/* The memory that an event will work on, so that it can be fetched while earlier events run. */
struct prefetch {
    size_t bytes; /* from its argument on: 1 to PREFETCH_MOST_BYTES */
    /* Optional. The first fetches what those bytes point to, and the second what that points to.
     * They change nothing. They run at any time before the event, or never, so they may follow only
     * pointers that last as long as the argument does. */
    void (*fetch)(const void *arg), (*fetch_further)(const void *arg);
};

/* Describes the event that has just been scheduled. NULL leaves it with a guess. */
void engine_expect(const struct prefetch *prefetch);

/* Whether another event is due at the present time. */
bool engine_has_more_now(void);

/* When the next event is due, or TIME_NEVER. */
sim_time engine_next_time(void);

/* Later events, and those that they schedule, work on behalf of this call. */
static inline void engine_set_site(site_id site)
{
    engine.site = site;
}

/* Moves a part that is on the running event's path to another site. */
void engine_move_part(struct path_part part, site_id to);

/* Something that waits in a queue of its own is resumed by whichever event frees it, so the
 * critical path would lead into that event. To charge the wait itself, to a lock for example, take
 * a mark when it begins and resume the mark when it ends: events scheduled after that follow from
 * the mark. Each mark is resumed exactly once. */
struct engine_mark {
    struct path *path;
    sim_time time;
    site_id site;
};
struct engine_mark engine_mark(void);
void engine_mark_resume(struct engine_mark mark, enum cause waited_for);

/* In place of resuming a mark, puts the clock and the path back to it. No event may run after. */
void engine_rewind(struct engine_mark mark);

/* A model with a clock of its own, as SimGrid's solver has. Before the clock moves, `advance` is
 * called with the time of the next event, or TIME_NEVER. It returns that time, or an earlier one
 * at which the model has something to report; the engine then moves there and runs `report`. */
struct engine_partner {
    sim_time (*advance)(sim_time limit);
    void (*report)(void);
};
void engine_set_partner(const struct engine_partner *partner);

/* Before any event at `time` or later, the clock moves there and `pass` runs. That may wait in real
 * time, and returns the next such time, or TIME_NEVER. A gate does not keep a run going. */
void engine_set_gate(sim_time time, sim_time (*pass)(void));

/* For ranks that are processes. `run` calls the event loop, on a stack of its choice. Before each
 * event, `holds_back` gets its time, or TIME_NEVER, and returns true to have the loop look again.
 */
struct engine_driver {
    void (*run)(struct callback loop);
    bool (*holds_back)(sim_time next);
};

void engine_set_driver(const struct engine_driver *driver);

/* Calls `heartbeat`, unless it is NULL, between events every so many of them. */
void engine_set_heartbeat(void (*heartbeat)(void));

/* Runs events until none is left or engine_stop is called. */
void engine_run(void);

/* Makes engine_run return after the running event. Safe in a signal handler. */
void engine_stop(void);
bool engine_is_stopping(void);

/* Drops all events and sets the clock to 0. */
void engine_reset(void);
