/* The sizes and communicator of a replayed call, read on the rank's own fiber. */
#pragma once

#include "mpi/comm/comm.h"

/* The place of the parameter of a kind on the side that sends, or on the one that receives or is
 * the target. A call with only one has it on both sides. -1 if it has none. */
int inspect_side(const struct call *call, enum call_kind kind, bool sent);

/* NULL if it has no valid one. */
struct comm *inspect_comm(const struct call *call);

/* A side's count times the size of its type, for that peer if they are arrays. A count that the
 * call lacks is 1. */
int64_t inspect_bytes(const struct call *call, bool sent, int peer);

/* What a collective sends to one peer or receives from it, with MPI_IN_PLACE seen through. It is 0
 * where the call's arguments have no meaning on this rank. */
int64_t inspect_block(const struct call *call, bool sent, int peer);
