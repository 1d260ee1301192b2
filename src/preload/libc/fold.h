/* Folded memory: blocks that all ranks are given, and whose pages repeat. However large and many
 * they are, they take little memory, and their contents are meaningless. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* For the running rank. Its own blocks have different addresses. NULL if there is no room. */
void *fold_allocate(size_t size);

/* A block of which only `count` pairs of offsets, [start, stop), are folded. */
void *fold_allocate_partly(size_t size, const size_t *offsets, int count);

/* The size of a folded block, or 0 for any other pointer. */
size_t fold_size(const void *pointer);

/* Returns false if it is no folded block. */
bool fold_free(void *pointer);
