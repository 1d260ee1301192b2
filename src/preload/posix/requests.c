#include "preload/posix/requests.h"

#include "rank/backoff.h"

/* It bounds how late a loop of polls, with nothing else in it, notices its own limits. */
static const struct backoff polls = {64, TIME_MICROSECOND, TIME_NEVER};

struct pending_request request_begin(int fd, struct posix_call call, const void *caller)
{
    const struct descriptor *descriptor = descriptor_find(fd);
    if (!descriptor)
        return (struct pending_request){0};
    struct visit visit = descriptor_visit(descriptor, caller);
    call.file = descriptor->opening->number;
    call.request = visit.timed ? ++descriptor->opening->requests : 0;
    visit_spend(&visit, call);
    visit_end(&visit);
    return (struct pending_request){call.file, call.request, TIME_NEVER, engine_now()};
}

bool request_is_finished(struct pending_request *request, bool polling, const void *caller)
{
    if (!request->number || !called_by_program())
        return true;
    struct posix_call call = {POSIX_AWAIT, request->file, .request = request->number};
    struct visit visit = visit_begin(caller);
    visit_settle(&visit);
    if (polling && request->asked == engine_now() && posix_io_is_pending(&call))
        posix_io_pause(engine_now() + backoff_pause(polls, engine_now() - request->began));
    bool finished = !posix_io_is_pending(&call);
    request->asked = engine_now();
    /* It takes no time now, and makes a replay on slower storage wait. */
    if (finished && posix_io_is_open(call.file))
        visit_spend(&visit, call);
    request->number = finished ? 0 : request->number;
    visit_end(&visit);
    return finished;
}

void requests_await_any(sim_time deadline, const void *caller)
{
    struct visit visit = visit_begin(caller);
    visit_reach(&visit);
    posix_io_pause(deadline);
    visit_end(&visit);
}
