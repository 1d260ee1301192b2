#include "mpi/request/wait.h"

#include "base/time_sum.h"
#include "mpi/request/watch.h"

/* NULL for a null or inactive request. */
static struct request *active_at(const struct request_list *list, int index)
{
    struct request *request = request_of(list->handles[index]);
    return request && request->active ? request : NULL;
}

/* The first active request from `from` on that is complete, or is not; or MPI_UNDEFINED. */
static int next_that_is(const struct request_list *list, int from, bool complete)
{
    if (watch_is_current(list->watch))
        return watch_first_that_is(from, complete);
    for (int i = from; i < list->count; i++) {
        const struct request *request = active_at(list, i);
        if (request && request->complete == complete)
            return i;
    }
    return MPI_UNDEFINED;
}

static int first_that_is(const struct request_list *list, bool complete)
{
    return next_that_is(list, 0, complete);
}

static bool all_are_complete(const void *list)
{
    return first_that_is(list, false) == MPI_UNDEFINED;
}

static bool any_is_complete(const void *list)
{
    return first_that_is(list, true) != MPI_UNDEFINED || all_are_complete(list);
}

/* The list is in the rank's memory, which is not in place when a wait is described. */
struct list_wait {
    struct request_list list;
    const struct process *owner;
    bool for_all;
};

static int describe_list(const void *subject, GString *text)
{
    const struct list_wait *wait = subject;
    IN_PROCESS(wait->owner->rank->place.rank);
    const MPI_Request *handles = rank_memory(wait->owner->rank, wait->list.handles);
    int holder = -1, pending = 0;
    for (int i = 0; i < wait->list.count; i++) {
        if (handles[i] == MPI_REQUEST_NULL)
            continue;
        const struct request *request = wait->owner->handles[handle_index_of(handles[i])].object;
        if (request->active && !request->complete && pending++ == 0)
            holder = request->type->describe(request, text);
    }
    if (pending > 1)
        g_string_append_printf(text, ", %s %d more request%s", wait->for_all ? "and" : "or",
                               pending - 1, pending > 2 ? "s" : "");
    return holder;
}

bool wait_until(bool (*ready)(const void *subject), struct process_wait wait, bool block)
{
    if (block) {
        while (!ready(wait.subject))
            process_block(wait);
        return true;
    }
    struct process *process = process_current();
    if (!process->polls_behind && ready(wait.subject))
        return true;
    process_poll(wait);
    bool found = !process->polls_behind && ready(wait.subject);
    process->polled = !found; /* a find ends the run of polls */
    return found;
}

static bool wait_on_list(bool (*ready)(const void *list), struct request_list list, bool block)
{
    struct process *process = process_current();
    struct list_wait wait = {list, process, ready == all_are_complete};
    if (wait_until(ready, (struct process_wait){describe_list, &wait}, block))
        return true;
    /* A poll that lies before its news finds nothing, even if no request is pending any more. */
    int index = first_that_is(&list, false);
    if (index == MPI_UNDEFINED)
        index = first_that_is(&list, true);
    if (process->call_class == CALL_CLASS_REQUEST && index != MPI_UNDEFINED)
        process->call_class = active_at(&list, index)->type->class;
    return false;
}

static void give_empty(MPI_Status *status)
{
    if (status != MPI_STATUS_IGNORE)
        *status = STATUS_EMPTY;
}

static MPI_Status *status_at(MPI_Status *statuses, int index)
{
    return statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[index];
}

/* Retires one of several requests, and keeps the call's first error in `result`. */
static void retire_among(const struct request_list *list, int index, MPI_Status *status,
                         int *result)
{
    int code = request_retire(&list->handles[index], status);
    if (status != MPI_STATUS_IGNORE)
        status->MPI_ERROR = code;
    if (code == MPI_SUCCESS || *result != MPI_SUCCESS)
        return;
    const char *message = mpi_error_message(code);
    *result = mpi_error(MPI_ERR_IN_STATUS, "found that request %d %s", index,
                        message ? message : "failed");
}

/* Returns when the owner would be done, had it dealt with each request in turn as that completed.
 * It wakes once, since with many ranks a switch costs more real time than a message does. */
static void await_all(struct request_list list)
{
    sim_time busy_until = engine_now();
    int pending = 0;
    for (int i = 0; i < list.count; i++) {
        struct request *request = active_at(&list, i);
        if (request && !request->complete && !request->countdown) {
            request->countdown = &pending;
            pending++;
        }
    }
    struct list_wait wait = {list, process_current(), true};
    while (pending > 0)
        process_block((struct process_wait){describe_list, &wait});
    for (int i = 0; i < list.count; i++) {
        struct request *request = active_at(&list, i);
        sim_time cost = request ? request_take_cost(request) : 0;
        if (cost > 0)
            busy_until = time_sum(MAX(busy_until, request->completed_at), cost);
    }
    if (busy_until > engine_now())
        rank_delay(busy_until - engine_now(), CAUSE_SOFTWARE);
}

int wait_for_all(struct request_list list, int *flag, MPI_Status *statuses)
{
    if (flag && !(*flag = wait_on_list(all_are_complete, list, false)))
        return MPI_SUCCESS;
    await_all(list);
    int result = MPI_SUCCESS;
    for (int i = 0; i < list.count; i++) {
        if (active_at(&list, i))
            retire_among(&list, i, status_at(statuses, i), &result);
        else
            give_empty(status_at(statuses, i));
    }
    return result;
}

int wait_for_any(struct request_list list, int *index, int *flag, MPI_Status *status)
{
    bool found = wait_on_list(any_is_complete, list, !flag);
    *index = found ? first_that_is(&list, true) : MPI_UNDEFINED;
    if (flag)
        *flag = found;
    if (*index != MPI_UNDEFINED)
        return request_retire(&list.handles[*index], status);
    if (found)
        give_empty(status);
    return MPI_SUCCESS;
}

int wait_for_some(struct request_list list, bool block, int *count, int *indices,
                  MPI_Status *statuses)
{
    *count = 0;
    if (!wait_on_list(any_is_complete, list, block))
        return MPI_SUCCESS;
    int result = MPI_SUCCESS;
    for (int i = 0; (i = next_that_is(&list, i, true)) != MPI_UNDEFINED; i++) {
        indices[*count] = i;
        retire_among(&list, i, status_at(statuses, (*count)++), &result);
    }
    if (*count == 0)
        *count = MPI_UNDEFINED;
    return result;
}

int wait_peek(MPI_Request handle, int *flag, MPI_Status *status)
{
    struct request_list list = {1, &handle, 0};
    if (!(*flag = wait_on_list(all_are_complete, list, false)))
        return MPI_SUCCESS;
    struct request *request = active_at(&list, 0);
    if (request)
        return request_finish(request, status);
    give_empty(status);
    return MPI_SUCCESS;
}
