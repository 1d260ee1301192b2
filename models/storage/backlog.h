/* Written data that has yet to reach the targets on which it stays. */
#pragma once

#include <stdint.h>

enum backlog_stage {
    BACKLOG_ASKED,    /* from the start of a write call until a target confirms it */
    BACKLOG_BUFFERED, /* on a burst buffer's target, until it is drained */
    BACKLOG_STAGES
};

/* Data enters its next stage before it leaves the last, so that the backlog is never empty early.
 */
void backlog_enter(enum backlog_stage stage, int64_t bytes);
void backlog_leave(enum backlog_stage stage, int64_t bytes);
