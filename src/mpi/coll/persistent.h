/* Persistent collectives: one that is filled in once, of which each start runs a copy. */
#pragma once

#include "mpi/coll/collective.h"

struct persistent_plan {
    const char *name; /* of the call */
    struct coll_request *model;
    struct agenda agenda;
};

/* What to give a nonblocking collective as its request, so that it fills in `plan` and does not
 * run. It never blocks then. */
MPI_Request *persistent_catch(struct persistent_plan *plan);

/* For coll_request_run: takes the collective if `request` came from persistent_catch. */
bool persistent_caught(struct coll_request *collective, const struct agenda *agenda,
                       const MPI_Request *request);

/* An inactive request. It takes over `own`, a duplicate of the plan's communicator. */
MPI_Request persistent_publish(const struct persistent_plan *plan, struct comm *own);
