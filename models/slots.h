/* A limited number of something that requests hold for a while: threads, places in flight, or with
 * a limit of 1 a lock. They are handed on in order of arrival. */
#pragma once

#include "engine/wait_list.h"

/* All zeros has none taken. */
struct slots {
    int64_t taken;
    struct wait_list waiting;
};

/* A limit of 0 is none. */
static inline bool slots_are_full(const struct slots *slots, int64_t limit)
{
    return limit > 0 && slots->taken >= limit;
}

/* Runs `next` at once if a slot is free, and otherwise when it has been handed one. */
static inline void slots_take(struct slots *slots, int64_t limit, enum cause cause,
                              struct callback next)
{
    if (slots_are_full(slots, limit)) {
        wait_list_wait(&slots->waiting, cause, next);
        return;
    }
    slots->taken++;
    callback_run(next);
}

static inline void slots_give(struct slots *slots)
{
    if (wait_list_first(&slots->waiting))
        wait_list_signal(&slots->waiting);
    else
        slots->taken--;
}
