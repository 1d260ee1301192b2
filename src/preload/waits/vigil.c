#include "preload/waits/vigil.h"

#include "preload/waits/notices.h"
#include "preload/waits/stall.h"
#include "preload/waits/visit.h"
#include "rank/backoff.h"
#include "rank/children/children.h"
#include "rank/offspring.h"

#include <errno.h>

/* For what happens in real time: a child's timer, or the network. */
#define REAL_WAIT (50 * TIME_MILLISECOND)
#define REAL_PAUSE TIME_MILLISECOND

static const struct backoff for_others_children = {64, TIME_MICROSECOND, REAL_WAIT};

struct watch {
    const struct vigil *vigil; /* while the rank keeps one */
    sim_time began, glanced;
    struct wait_list blocked;
    struct posix_call cause;
    bool was_told;
};

static struct watch **watches; /* by rank */
static int kept;

static struct watch *own_watch(void)
{
    if (!watches)
        watches = g_new0(struct watch *, (size_t)ranks_count());
    struct watch **watch = &watches[rank_current->place.rank];
    return *watch ? *watch : (*watch = g_new0(struct watch, 1));
}

static struct watch *active_watch(const struct rank *rank)
{
    struct watch *watch = watches ? watches[rank->place.rank] : NULL;
    return watch && watch->vigil ? watch : NULL;
}

bool vigil_is_kept(const struct rank *rank)
{
    return active_watch(rank) && active_watch(rank)->vigil->is_over;
}

bool vigils_are_kept(void)
{
    return kept > 0;
}

static bool anything_may_come(void)
{
    return children_exist() || notices_are_expected_by_any() || notices_await_timer(rank_current);
}

bool vigil_is_needed(void)
{
    return anything_may_come() && visit_is_for_rank();
}

bool vigil_may_be_interrupted(void)
{
    return vigil_is_needed() &&
           (notices_are_expected(rank_current) || notices_await_timer(rank_current) ||
            (children_of(rank_current) && notices_is_heeded(SIGCHLD)));
}

void vigil_tell(struct rank *rank, struct posix_call cause, bool more_will_come)
{
    struct watch *watch = active_watch(rank);
    if (!watch || !wait_list_first(&watch->blocked))
        return;
    const struct vigil *vigil = watch->vigil;
    IN_PROCESS(rank->place.rank);
    if (!notices_are_fresh(rank) &&
        (!vigil->is_over || (more_will_come && !vigil->is_over(vigil->arg))))
        return;
    watch->cause = cause;
    watch->was_told = true;
    wait_list_signal(&watch->blocked);
}

void vigil_wake(struct rank *rank)
{
    struct watch *watch = active_watch(rank);
    if (watch)
        wait_list_broadcast(&watch->blocked);
}

/* Only afterwards is it known what a trace should say: a sleep, or a wait for the cause. */
static void block(struct watch *watch, sim_time deadline)
{
    struct posix_io_span span = posix_io_begin_span();
    watch->was_told = false;
    rank_wait(&watch->blocked, deadline, CAUSE_COMPUTE);
    if (watch->was_told)
        posix_io_end_span(span, &watch->cause, engine.site);
    else
        burst_event_emit(&(struct burst_event){rank_current->place.rank, BURST_SLEEP, span.began,
                                               .duration = engine_now() - span.began});
}

/* Time passes only if nothing has come for long, so that runs repeat. Returns false if the
 * handler of a real signal has run. */
static bool wait_in_real_time(struct watch *watch)
{
    const struct vigil *vigil = watch->vigil;
    sim_time longest = MIN(REAL_WAIT, vigil->deadline - engine_now());
    for (sim_time waited = 0; waited < longest; waited += REAL_PAUSE) {
        if (children_of_others_catch_up())
            return true;
        if (!children_of(rank_current) && offspring_are_working()) {
            longest = MIN(longest, backoff_pause(for_others_children, engine_now() - watch->began));
            break;
        }
        if (!stall_pause(REAL_PAUSE))
            return false;
        if (children_catch_up() || (vigil->arg && vigil->is_over(vigil->arg)))
            return true;
    }
    if (children_wait_for_time(rank_current) || notices_await_timer(rank_current))
        block(watch, engine_now() + longest);
    else
        rank_sleep(longest);
    return true;
}

static bool wait_once(const struct vigil *vigil, sim_time began)
{
    struct watch *watch = own_watch();
    watch->vigil = vigil;
    watch->began = began;
    kept++;
    bool undisturbed = true;
    if (!vigil->is_over || children_are_busy(rank_current) || notices_are_expected(rank_current) ||
        (vigil->is_for_signal && notices_await_timer(rank_current) && !children_of(rank_current)))
        block(watch, vigil->deadline);
    else if (!children_resume_set_aside())
        undisturbed = wait_in_real_time(watch);
    kept--;
    watch->vigil = NULL;
    return undisturbed;
}

static bool is_anything(G_GNUC_UNUSED void *unused)
{
    return true;
}

void vigil_await_news(void)
{
    static sim_time last_news;
    rank_settle();
    if (children_catch_up() || notices_are_fresh(rank_current))
        last_news = engine_now();
    else
        wait_once(&(struct vigil){is_anything, .deadline = TIME_NEVER},
                  MIN(last_news, engine_now()));
}

/* Notices are given as the rank returns to its program. */
static void reach(const struct vigil *vigil)
{
    struct visit visit = visit_begin(vigil->caller);
    visit_reach(&visit);
    if (children_of(rank_current))
        children_catch_up();
    visit_end(&visit);
}

static bool is_over(const struct vigil *vigil)
{
    return vigil->is_over && vigil->is_over(vigil->arg);
}

static enum vigil_end keep(const struct vigil *vigil)
{
    uint64_t interruptions = notices_interruptions(vigil->restarts);
    reach(vigil);
    for (sim_time began = engine_now(); !is_over(vigil);) {
        if (notices_interruptions(vigil->restarts) != interruptions)
            return VIGIL_INTERRUPTED;
        if (engine_now() >= vigil->deadline)
            return VIGIL_TIMED_OUT;
        if (vigil->is_over && vigil->deadline == TIME_NEVER && !anything_may_come())
            return VIGIL_NEEDLESS;
        struct visit visit = visit_begin(vigil->caller);
        bool undisturbed = notices_are_fresh(rank_current) || wait_once(vigil, began);
        visit_end(&visit);
        if (!undisturbed && !vigil->restarts)
            return VIGIL_INTERRUPTED;
    }
    return VIGIL_OVER;
}

enum vigil_end vigil_keep(struct vigil vigil)
{
    int error = errno;
    enum vigil_end end = keep(&vigil);
    errno = error;
    return end;
}

/* Children that are all blocked may be so for a real time. A rank that has only slept since it last
 * looked would see hours pass before that is over. */
static void let_real_time_pass(struct watch *watch, sim_time slept)
{
    sim_time passed = engine_now() - watch->glanced;
    if (slept >= passed && passed >= REAL_PAUSE)
        stall_pause(MIN(passed, TIME_SECOND));
    if (!children_catch_up() && !children_resume_set_aside())
        children_of_others_catch_up();
}

bool vigil_glance(struct vigil vigil)
{
    int error = errno;
    struct visit visit = visit_begin(vigil.caller);
    sim_time slept = rank_current->before_call;
    visit_reach(&visit);
    bool over = is_over(&vigil);
    if (!over && !children_are_busy(rank_current) && !notices_are_expected(rank_current)) {
        let_real_time_pass(own_watch(), slept);
        over = is_over(&vigil);
    }
    if (!over)
        rank_yield();
    own_watch()->glanced = engine_now();
    visit_end(&visit);
    errno = error;
    return over;
}

sim_time vigil_deadline(const struct timespec *timeout)
{
    struct visit visit = visit_begin(NULL);
    visit_settle(&visit);
    visit_end(&visit);
    if (!timeout || timeout->tv_sec >= (TIME_LIMIT - engine_now()) / TIME_SECOND - 1)
        return TIME_NEVER;
    return engine_now() +
           MAX(MAX(timeout->tv_sec, -1) * TIME_SECOND +
                   CLAMP(timeout->tv_nsec, 0, TIME_SECOND / TIME_NANOSECOND) * TIME_NANOSECOND,
               0);
}

struct timespec vigil_time_left(sim_time deadline)
{
    sim_time left = MAX(deadline - engine_now(), 0);
    return (struct timespec){left / TIME_SECOND, left % TIME_SECOND / TIME_NANOSECOND};
}
