/* Reads the arguments of a replayed call by name, on the rank's own fiber. */
#pragma once

#include "mpi/comm/comm.h"

bool inspect_has(const struct call *call, const char *name);

/* 0 if the call has no such parameter. */
intptr_t inspect(const struct call *call, const char *name);

/* NULL if it has no valid one. */
struct comm *inspect_comm(const struct call *call);

/* A count times the size of a type. A count that the call lacks is 1. */
int64_t inspect_bytes(const struct call *call, const char *count, const char *type);

/* What a collective sends to one peer or receives from it, with MPI_IN_PLACE seen through. It is 0
 * where the call's arguments have no meaning on this rank. */
int64_t inspect_block(const struct call *call, bool sent, int peer);

/* The blocking collective that a call is, or is the nonblocking twin of. */
enum call_id inspect_blocking_twin(enum call_id id);
