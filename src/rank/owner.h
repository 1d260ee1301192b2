/* Whose memory an address is. All ranks share one heap, so the owners of its blocks are known only
 * if they are noted, which rma.unattached=allow asks for. */
#pragma once

#include "base/range.h"
#include "rank/rank.h"

/* The running rank's program has been given a block. Only for the main thread. */
void owner_note_block(const void *block, size_t size);

/* The block, noted or not, is about to be freed. For any thread. */
void owner_forget_block(const void *block);

/* Whether the rank's program could read those bytes, or write them: they are in its stack, its
 * globals, one of its blocks, or a mapping that is not known to be another's. */
bool owner_may_access(const struct rank *rank, struct range bytes, bool writes);
