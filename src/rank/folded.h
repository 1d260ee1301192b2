/* Pages that repeat. However many addresses show them, they take little memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define FOLDED_LARGEST ((size_t)1 << 44)

/* Puts them in place of the whole pages in [begin, end). Returns false with errno set. */
bool folded_map(char *begin, char *end);
