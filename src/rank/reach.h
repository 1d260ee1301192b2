/* The heap that is within easy reach of the running rank's program: the ends of what its registers,
 * stack and globals point to, and so on from there, nearest first. All ranks and the simulator
 * allocate from one heap, so it holds things of theirs too. Compare its hashes only across a
 * stretch of the program. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Free it with g_free. */
struct reach *reach_new(const void *registers, size_t size, const char *stack);

/* A sum over its blocks, so that what one stretch changes and the next changes back cancels. */
uint64_t reach_hash(const struct reach *reach);
