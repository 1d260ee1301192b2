/* The order that messages and collectives put ranks in, for finding races and ending caches. */
#pragma once

#include "event/channel.h"

#include <stdint.h>

/* A rank that acquires from a token comes after everything that each rank did before releasing into
 * it. A message has one release and one acquire; a collective has a token for all its ranks. */
struct sync_event {
    enum sync_step {
        SYNC_RELEASE,
        SYNC_ACQUIRE,
        SYNC_FORGET, /* the token is finished with */
    } step;
    int rank;
    const void *token;
};
EVENT_CHANNEL(sync);
