/* What things cost inside a node. */
#pragma once

#include "models/pipe.h"
#include "models/transfer.h"
#include "platform/platform.h"

bool node_init(struct platform *platform, const struct settings *settings, GError **error);

/* The time that one core takes to copy `bytes` in `pieces` runs, as when packing a datatype. */
sim_time node_copy_time(int64_t bytes, int64_t pieces);

/* The time for either of two ranks of a host to copy `bytes` into or out of a buffer that they
 * share. It is 0 if node.core_contention is off, and the transfer then takes that time. */
sim_time node_buffering_time(struct place from, struct place to, int64_t bytes);

/* The time for a rank to copy bytes of its own, which are quicker as far as its cache holds them.
 */
sim_time node_own_copy_time(struct place place, int64_t bytes);

/* Equal for the ranks of a node that share the resource of that name, as hardware.h describes. */
int node_resource_of(struct place place, const char *name);

/* The core of the rank that is the host's `turn`th, by node.distribution. */
int node_core_for(int host, int turn);

int64_t node_memory_size(int host);

enum { NODE_LONGEST_ROUTE = 7 };

/* Works out the way of a transfer between two places of one host. */
void node_route(const struct transfer *transfer, struct route *route);
