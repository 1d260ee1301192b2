#include "engine/wait_list.h"

struct open_join {
    struct join join;
    struct callback done;
};

static struct pool waiters = POOL_OF(struct waiter), joins = POOL_OF(struct open_join);

struct waiter *wait_list_wait(struct wait_list *list, enum cause cause, struct callback resume)
{
    struct waiter *waiter = wait_list_add(list, resume);
    waiter->charged = true;
    waiter->cause = cause;
    waiter->mark = engine_mark();
    return waiter;
}

struct waiter *wait_list_add(struct wait_list *list, struct callback resume)
{
    struct waiter *waiter = pool_take(&waiters);
    *waiter = (struct waiter){.link.data = waiter, .list = list, .resume = resume};
    g_queue_push_tail_link(&list->waiters, &waiter->link);
    return waiter;
}

void wait_list_signal(struct wait_list *list)
{
    if (wait_list_first(list))
        waiter_wake(wait_list_first(list));
}

void wait_list_broadcast(struct wait_list *list)
{
    for (unsigned left = list->waiters.length; left > 0; left--)
        wait_list_signal(list);
}

void waiter_wake(struct waiter *waiter)
{
    struct waiter woken = *waiter;
    waiter_cancel(waiter);
    if (!woken.charged) {
        callback_run(woken.resume);
        return;
    }
    struct engine_mark own = engine_mark();
    engine_mark_resume(woken.mark, woken.cause);
    engine_soon(woken.resume);
    engine_mark_resume(own, woken.cause);
}

/* An event cannot be cancelled, so a waiter that leaves early is kept for its timer to free. */
static void time_out(void *arg)
{
    struct waiter *waiter = arg;
    waiter->has_timer = false;
    if (waiter->list)
        waiter_wake(waiter);
    else
        pool_give(&waiters, waiter);
}

void waiter_set_deadline(struct waiter *waiter, sim_time deadline, enum cause cause)
{
    waiter->has_timer = true;
    engine_at(deadline, cause, CALLBACK(time_out, waiter));
}

void waiter_cancel(struct waiter *waiter)
{
    g_queue_unlink(&waiter->list->waiters, &waiter->link);
    waiter->list = NULL;
    if (!waiter->has_timer)
        pool_give(&waiters, waiter);
}

struct callback join_branch(struct join *join)
{
    join->pending++;
    return CALLBACK(join_arrive, join);
}

void join_arrive(void *arg)
{
    struct join *join = arg;
    if (--join->pending == 0)
        wait_list_broadcast(&join->waiters);
}

void join_then(struct join *join, struct callback next)
{
    if (join->pending > 0)
        wait_list_add(&join->waiters, next);
    else
        callback_run(next);
}

struct join *join_open(struct callback done)
{
    struct open_join *open = pool_take(&joins);
    *open = (struct open_join){.done = done};
    return &open->join;
}

static void end_join(void *arg)
{
    struct open_join *open = arg;
    engine_soon(open->done);
    pool_give(&joins, open);
}

void join_close(struct join *join)
{
    join_then(join, CALLBACK(end_join, join));
}
