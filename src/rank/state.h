/* The state of the running rank's program, as far as it can be seen from the simulator: enough to
 * tell whether a turn of a loop has changed anything. */
#pragma once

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

uint64_t state_mix(uint64_t hash, const void *bytes, size_t size);

/* The size and a hash of the stack from `stack` up, and of the program's globals. */
size_t state_size(const char *stack);
uint64_t state_hash(const char *stack);

/* The memory near where those, and the registers, point, and so on from there, nearest first. All
 * ranks and the simulator allocate from one heap, so it holds things of theirs too: compare its
 * hashes only across a stretch of the program. Free it with g_free. */
struct state_heap *state_heap_new(const void *registers, size_t size, const char *stack,
                                  int most_blocks);
uint64_t state_heap_hash(const struct state_heap *heap);

enum { STATE_HEAP_BLOCKS = 256 };
