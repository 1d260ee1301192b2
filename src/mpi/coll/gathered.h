/* In an allgather every member gets the same blocks. They are measured and packed once, so that a
 * member's share of the work follows its bytes and its arguments, and not the number of ranks. */
#pragma once

#include "mpi/coll/collective.h"

/* Fills the receive buffer, and returns true, if this is an allgather of small blocks that all
 * members have joined, and the receiver expects just what they give. */
bool gathered_deliver(struct meeting *meeting, const struct coll_request *receiver);

void gathered_free(struct gathered *gathered);
