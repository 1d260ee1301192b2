/* The state of the running rank's program, as far as it can be seen from the simulator: enough to
 * tell whether a turn of a loop has changed anything. */
#pragma once

#include "base/range.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GLANCE_WORDS = 64 };

/* Where the program has called the simulator, the registers that it keeps across the call, and the
 * top of its stack. */
struct glance {
    uintptr_t instruction;
    const char *stack;
    uint64_t words[GLANCE_WORDS];
};

/* Takes a few microseconds. Returns false if the program is not on the rank's own stack. */
bool state_glance(struct glance *glance);

/* The size and a hash of the stack from `stack` up, and of the program's globals. */
size_t state_size(const char *stack);
uint64_t state_hash(const char *stack);

/* Part 0 of those is the stack, and the others are globals. The range is empty past the last. */
struct range state_part(const char *stack, size_t index);

/* Whether the address is in the simulator's own code or globals. */
bool state_is_simulators(uintptr_t address);
