/* The ranks' stacks, all in one mapping. */
#pragma once

#include "base/range.h"
#include "base/settings.h"

bool stacks_init(int count, const struct settings *settings, GError **error);
size_t stack_size(void);

char *stack_top(int rank);

/* The addresses of one rank's stack, and of all stacks with the gaps between them. */
struct range stack_range(int rank);
struct range stacks_range(void);

/* Makes the stack ready for use, and returns its highest address. */
void *stack_prepare(int rank);

/* In a rank's process, which can touch all stacks: keeps it from leaving its own. */
void stack_guard(int rank);

/* Whether the rank, whose stack pointer is `pointer`, has left its stack now or earlier. */
bool stack_has_overflowed(int rank, const void *pointer);

/* Ends the run, with advice. `how` says how the overflow showed. */
_Noreturn void stack_fail(const char *who, const char *where, const char *how);

/* Fetches what a rank that goes on at `pointer` will need: the frames that it returns through, and
 * the canary that is checked when it stops. */
void stack_fetch(int rank, const void *pointer);
