/* Bytes that are to move, between nodes or within one. */
#pragma once

#include "engine/engine.h"
#include "event/network.h"

/* Whose core does the work within a node. One side does it all if it has the other's memory
 * mapped. */
enum copier { COPIED_BY_BOTH, COPIED_BY_SOURCE, COPIED_BY_SINK };

struct transfer {
    struct place from, to;
    int64_t bytes; /* may be 0 */
    int messages;  /* if above 1, the bytes are those of so many, sent back to back */
    enum traffic traffic;
    enum copier copier;
    bool through_nic;        /* between ranks of one node, use the NIC and not a memory copy */
    struct callback sent;    /* the last byte has left, so the source may change; optional */
    struct callback arrived; /* the last byte is there; optional, and never before `sent` */
    const struct prefetch *prefetch; /* of `arrived`; optional */
};
