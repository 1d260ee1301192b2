/* Where a rank's data lies. All ranks share one heap, so the addresses alone do not tell. A range
 * may outlast its block. */
#pragma once

#include "base/range.h"

#include <glib.h>
#include <ucontext.h>

/* A shorter block counts only as part of a run of them, and is never taken out again. */
enum { HOLDINGS_LEAST_BLOCK = 4096 };

/* All zeros is empty. */
struct holdings {
    struct range run;  /* of the latest short blocks */
    GArray *ranges;    /* in order, and apart */
    int64_t bytes;     /* in those */
    size_t heap_block; /* the longest that a libc of the rank's own would no longer map by itself */
};

void holdings_add(struct holdings *holdings, struct range block);
void holdings_remove(struct holdings *holdings, struct range block);

/* Loads into the host's cache those ranges that fit into `most` bytes. Returns their bytes. */
int64_t holdings_warm(const struct holdings *holdings, int64_t most);

/* For the handler of SIGSEGV and SIGBUS. Returns whether that was warming memory that is gone,
 * which then passes on to the next range. */
bool holdings_take_fault(ucontext_t *context);
