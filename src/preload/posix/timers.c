/* alarm, setitimer and timer_create, in simulated time. A rank's processor clocks run with the
 * others, so one kind of timer serves for all. */
#include "base/message.h"
#include "preload/loader/interpose.h"
#include "preload/loader/per_rank.h"
#include "preload/posix/notify.h"
#include "preload/waits/notices.h"
#include "preload/waits/stall.h"
#include "preload/waits/vigil.h"
#include "preload/waits/visit.h"

#include <errno.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { MICROSECONDS = 1000000, NANOSECONDS = 1000000000, INTERVAL_TIMERS = ITIMER_PROF + 1 };

struct timer {
    struct rank *rank;
    struct sigevent event;
    clockid_t clock;
    sim_time due;      /* 0 if it is not set */
    sim_time interval; /* 0 if it rings once */
    sim_time looks_at; /* its earliest event, or 0 */
    bool has_rung;     /* and the rank is yet to hear it */
    int overruns;
};

struct timers {
    struct timer by_interval[INTERVAL_TIMERS];
    GSList *made, *deleted; /* events may still look at the latter */
};

static struct per_rank all = PER_RANK(struct timers);

static void look(void *timer);

/* A watchdog is put off again and again, and must not leave an event each time. */
static void set_due(struct timer *timer, sim_time due)
{
    notices_count_timer(timer->rank, (due != 0) - (timer->due != 0));
    timer->due = due;
    if (due == 0 || due == TIME_NEVER || (timer->looks_at && timer->looks_at <= due))
        return;
    timer->looks_at = MAX(due, engine_now());
    engine_at(timer->looks_at, CAUSE_COMPUTE, CALLBACK(look, timer));
}

/* Only now does it go on, so that it cannot keep ranks that are in a deadlock ticking for ever. */
static void hear(void *arg)
{
    IN_SIMULATOR;
    struct timer *timer = arg;
    if (!timer->has_rung)
        return;
    timer->has_rung = false;
    sim_time missed = (engine_now() - timer->due) / timer->interval;
    timer->overruns = (int)MIN(missed, INT_MAX);
    sim_time next = timer->due + (missed + 1) * timer->interval;
    set_due(timer, next < TIME_LIMIT ? next : TIME_NEVER);
}

static void ring(struct timer *timer)
{
    int number = timer->event.sigev_signo;
    if (timer->event.sigev_notify == SIGEV_SIGNAL && notices_would_kill(timer->rank, number))
        message_fatal("%s, after %s: killed by its timer's signal: %s", rank_describe(timer->rank),
                      site_describe(timer->rank->site), g_strsignal(number));
    timer->has_rung = timer->interval > 0;
    if (timer->has_rung)
        notices_post_work(timer->rank, CALLBACK(hear, timer));
    else
        set_due(timer, 0);
    notify_of_timer(timer->rank, &timer->event);
    vigil_wake(timer->rank);
}

static void look(void *arg)
{
    struct timer *timer = arg;
    if (timer->looks_at != engine_now())
        return;
    timer->looks_at = 0;
    if (timer->rank->ended || timer->due == 0 || timer->has_rung)
        return;
    if (timer->due > engine_now())
        set_due(timer, timer->due);
    else
        ring(timer);
}

static sim_time duration_of(struct timespec time)
{
    return MIN(time.tv_sec, TIME_LIMIT / TIME_SECOND) * TIME_SECOND +
           time.tv_nsec * TIME_NANOSECOND;
}

static struct timespec timespec_of(sim_time duration)
{
    duration += TIME_NANOSECOND - 1;
    return (struct timespec){duration / TIME_SECOND, duration % TIME_SECOND / TIME_NANOSECOND};
}

static bool is_valid(struct timespec time)
{
    return time.tv_sec >= 0 && time.tv_nsec >= 0 && time.tv_nsec < NANOSECONDS;
}

static struct itimerspec state_of(const struct timer *timer)
{
    sim_time left = timer->due ? MIN(timer->due - engine_now(), TIME_LIMIT) : 0;
    return (struct itimerspec){timespec_of(timer->interval),
                               timespec_of(timer->due ? MAX(left, 1) : 0)};
}

/* Either may be NULL. A time that has passed is given as the least there is. */
static int exchange(struct timer *timer, const struct itimerspec *wanted, struct itimerspec *old)
{
    if (wanted && (!is_valid(wanted->it_value) || !is_valid(wanted->it_interval)))
        return errno = EINVAL, -1;
    IN_SIMULATOR;
    rank_settle();
    struct itimerspec before = state_of(timer);
    if (wanted) {
        sim_time delay = duration_of(wanted->it_value);
        timer->interval = duration_of(wanted->it_interval);
        timer->has_rung = false;
        set_due(timer, delay == 0                          ? 0
                       : delay < TIME_LIMIT - engine_now() ? engine_now() + delay
                                                           : TIME_NEVER);
        stall_resume();
    }
    if (old)
        *old = before;
    return 0;
}

static struct timespec from_timeval(struct timeval time)
{
    return (struct timespec){time.tv_sec, CLAMP(time.tv_usec, -1, MICROSECONDS) * 1000};
}

static struct timeval to_timeval(struct timespec time)
{
    long microseconds = (time.tv_nsec + 999) / 1000;
    return (struct timeval){time.tv_sec + microseconds / MICROSECONDS, microseconds % MICROSECONDS};
}

static int exchange_interval(unsigned which, const struct itimerval *wanted, struct itimerval *old)
{
    static const int signals[INTERVAL_TIMERS] = {SIGALRM, SIGVTALRM, SIGPROF};
    if (which >= INTERVAL_TIMERS)
        return errno = EINVAL, -1;
    struct timer *timer = &((struct timers *)per_rank_get(&all))->by_interval[which];
    timer->rank = rank_current;
    timer->event = (struct sigevent){.sigev_signo = signals[which], .sigev_notify = SIGEV_SIGNAL};
    struct itimerspec given = {0}, before;
    if (wanted)
        given =
            (struct itimerspec){from_timeval(wanted->it_interval), from_timeval(wanted->it_value)};
    if (exchange(timer, wanted ? &given : NULL, &before) != 0)
        return -1;
    if (old)
        *old = (struct itimerval){to_timeval(before.it_interval), to_timeval(before.it_value)};
    return 0;
}

INTERPOSE int setitimer(__itimer_which_t which, const struct itimerval *restrict wanted,
                        struct itimerval *restrict old)
{
    return visit_is_for_rank()
               ? exchange_interval(which, wanted ? wanted : &(struct itimerval){0}, old)
               : REAL(setitimer)(which, wanted, old);
}

INTERPOSE int getitimer(__itimer_which_t which, struct itimerval *old)
{
    return visit_is_for_rank() ? exchange_interval(which, NULL, old) : REAL(getitimer)(which, old);
}

/* As in Linux, what is left is rounded, and is never 0 for one that was set. */
INTERPOSE unsigned alarm(unsigned seconds)
{
    if (!visit_is_for_rank())
        return REAL(alarm)(seconds);
    struct itimerval old = {0};
    exchange_interval(ITIMER_REAL, &(struct itimerval){.it_value = {seconds, 0}}, &old);
    struct timeval left = old.it_value;
    return (unsigned)left.tv_sec + (left.tv_usec >= (left.tv_sec ? MICROSECONDS / 2 : 1));
}

INTERPOSE useconds_t ualarm(useconds_t delay, useconds_t interval)
{
    struct itimerval old;
    if (setitimer(ITIMER_REAL, &(struct itimerval){{0, interval}, {0, delay}}, &old) != 0)
        return (useconds_t)-1;
    return (useconds_t)(old.it_value.tv_sec * MICROSECONDS + old.it_value.tv_usec);
}

/* One that is meant for a particular thread stays real. */
INTERPOSE int timer_create(clockid_t clock, struct sigevent *restrict event, timer_t *restrict id)
{
    int kind = event ? event->sigev_notify : SIGEV_SIGNAL;
    bool is_known =
        kind == SIGEV_NONE || kind == SIGEV_THREAD ||
        (kind == SIGEV_SIGNAL && (!event || (event->sigev_signo > 0 && event->sigev_signo < NSIG)));
    if (!visit_is_for_rank() || !is_known || clock < 0 || clock > CLOCK_TAI)
        return REAL(timer_create)(clock, event, id);
    struct timers *own = per_rank_get(&all);
    struct timer *timer = own->deleted ? own->deleted->data : g_new0(struct timer, 1);
    own->deleted = g_slist_remove(own->deleted, timer);
    own->made = g_slist_prepend(own->made, timer);
    timer->rank = rank_current;
    timer->clock = clock;
    timer->event = event ? *event
                         : (struct sigevent){.sigev_value.sival_ptr = timer,
                                             .sigev_signo = SIGALRM,
                                             .sigev_notify = SIGEV_SIGNAL};
    *id = timer;
    return 0;
}

/* NULL for a real one. */
static struct timer *timer_of(timer_t id)
{
    const struct timers *own = called_by_rank() ? per_rank_find(&all) : NULL;
    if (!own || !g_slist_find(own->made, id))
        return NULL;
    if (!called_by_program())
        message_fatal("%s: a thread other than the main one uses a timer that the main one made\n"
                      "  such a timer runs on simulated time, which only the main thread has",
                      rank_describe(rank_of_thread()));
    return id;
}

static struct timespec time_until(clockid_t clock, struct timespec when)
{
    struct timespec now;
    clock_gettime(clock, &now);
    when.tv_sec -= now.tv_sec;
    return timespec_of(MAX(when.tv_sec < 0 ? 0 : duration_of(when) - now.tv_nsec * TIME_NANOSECOND,
                           TIME_NANOSECOND));
}

INTERPOSE int timer_settime(timer_t id, int flags, const struct itimerspec *restrict wanted,
                            struct itimerspec *restrict old)
{
    struct timer *timer = timer_of(id);
    if (!timer)
        return REAL(timer_settime)(id, flags, wanted, old);
    struct itimerspec given = *wanted;
    if (flags & TIMER_ABSTIME && is_valid(given.it_value) && duration_of(given.it_value) > 0)
        given.it_value = time_until(timer->clock, given.it_value);
    return exchange(timer, &given, old);
}

INTERPOSE int timer_gettime(timer_t id, struct itimerspec *old)
{
    return timer_of(id) ? exchange(id, NULL, old) : REAL(timer_gettime)(id, old);
}

INTERPOSE int timer_getoverrun(timer_t id)
{
    return timer_of(id) ? timer_of(id)->overruns : REAL(timer_getoverrun)(id);
}

INTERPOSE int timer_delete(timer_t id)
{
    if (!timer_of(id))
        return REAL(timer_delete)(id);
    struct timers *own = per_rank_get(&all);
    own->made = g_slist_remove(own->made, id);
    own->deleted = g_slist_prepend(own->deleted, id);
    return exchange(id, &(struct itimerspec){0}, NULL);
}
