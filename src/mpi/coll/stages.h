/* A collective in two levels has up to three stages: within each node, among the nodes' leaders,
 * and within each node again. A flat one has only the middle stage, with every member in it. */
#pragma once

#include "mpi/coll/meeting.h"

enum { STAGE_INWARD, STAGE_ACROSS, STAGE_OUTWARD, STAGE_COUNT };

/* Sets the seat's team and recipe for its stage. The recipe is NULL if it has no part in it. */
void stage_enter(struct seat *seat);

/* The member that has this number in the seat's team. */
int stage_member(const struct seat *seat, int teammate);
