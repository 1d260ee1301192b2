#include "models/storage/wait.h"

struct join {
    int pending;
    struct callback done;
};

static struct pool joins = POOL_OF(struct join);

void waiter_park(GQueue *queue, struct waiter *waiter, struct callback resume)
{
    *waiter = (struct waiter){{.data = waiter}, resume, engine_mark()};
    g_queue_push_tail_link(queue, &waiter->link);
}

void waiter_wake(GQueue *queue, struct waiter *waiter, enum cause cause)
{
    g_queue_unlink(queue, &waiter->link);
    struct engine_mark own = engine_mark();
    engine_mark_resume(waiter->mark, cause);
    engine_soon(waiter->resume);
    engine_mark_resume(own, cause);
}

struct join *join_open(struct callback done)
{
    struct join *join = pool_take(&joins);
    *join = (struct join){1, done};
    return join;
}

static void branch_done(void *arg)
{
    struct join *join = arg;
    if (--join->pending > 0)
        return;
    engine_soon(join->done);
    pool_give(&joins, join);
}

struct callback join_branch(struct join *join)
{
    join->pending++;
    return CALLBACK(branch_done, join);
}

void join_close(struct join *join)
{
    branch_done(join);
}
