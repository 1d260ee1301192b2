#include "engine/fiber.h"

/* Boost.Context's switch has C linkage, but only a C++ header. */
struct boost_transfer {
    void *context;
    void *data;
};
struct boost_transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t size, void (*entry)(struct boost_transfer));

static void enter(struct boost_transfer from)
{
    struct fiber *fiber = from.data;
    fiber->context = from.context;
    callback_run(fiber->body);
    fiber_yield(fiber);
}

void fiber_init(struct fiber *fiber, void *stack_top, size_t stack_size, struct callback body)
{
    *fiber = (struct fiber){make_fcontext(stack_top, stack_size, enter), body};
}

void fiber_resume(struct fiber *fiber)
{
    fiber->context = jump_fcontext(fiber->context, fiber).context;
}

void fiber_yield(struct fiber *fiber)
{
    fiber->context = jump_fcontext(fiber->context, fiber).context;
}
