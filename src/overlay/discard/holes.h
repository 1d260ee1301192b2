/* Where a file of the host's has blocks. None of these moves the descriptor's position. */
#pragma once

#include "base/range.h"

enum { HOLES_BLOCK = 4096 };

/* The first stretch of `range` that has blocks. If there is none, it is empty and at the end. */
struct range holes_next_data(int fd, struct range range);

/* Where the first such stretch begins, which is cheaper to find. */
int64_t holes_skip(int fd, struct range range);

/* Makes the file at least that long, without blocks. Returns an errno. */
int holes_extend(int fd, int64_t size);

/* Makes the range read as zeros, and frees its whole blocks. Returns an errno. */
int holes_punch(int fd, struct range range);
