/* Code that runs on a stack of its own and can be left and resumed. */
#pragma once

#include "base/callback.h"

struct fiber {
    void *context; /* where it goes on; while it runs, where its resumer does */
    struct callback body;
};

/* Prepares `body` to run on the stack whose highest address is `stack_top`. When the body returns,
 * the fiber yields for the last time. */
void fiber_init(struct fiber *fiber, void *stack_top, size_t stack_size, struct callback body);

/* Runs the fiber until it yields. */
void fiber_resume(struct fiber *fiber);

/* Called on the fiber: goes back to its resumer. */
void fiber_yield(struct fiber *fiber);
