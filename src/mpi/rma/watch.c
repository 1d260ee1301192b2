#include "mpi/rma/watch.h"

#include "base/message.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void watch_start(void)
{
    message_warn_once("--check does not look at RMA yet");
}

void watch_expose(const struct window *window, struct range memory)
{
}

void watch_conceal(const struct window *window, struct range memory)
{
}

void watch_free(struct window *window)
{
}

void watch_finalize(void)
{
}

void watch_start_operation(struct operation *operation, const struct buffer *compare)
{
}

void watch_applied(const struct operation *operation)
{
}

void watch_before_delivery(const struct operation *operation)
{
}

void watch_finished(const struct operation *operation)
{
}

void watch_request_finished(const struct rma_request *request)
{
}

void watch_request_dropped(const struct rma_request *request)
{
}

void watch_complete(struct window *window, int target, enum completion completion)
{
}

void watch_lock(struct window *target, bool exclusive)
{
}

void watch_unlock(struct window *target, bool exclusive)
{
}

void watch_sync(struct window *window)
{
}

void watch_post(struct window *window)
{
}

void watch_start_access(struct window *target)
{
}

void watch_end_access(struct window *target)
{
}

void watch_wait(struct window *window)
{
}
