/* Bytes that are to move, between nodes or within one. */
#pragma once

#include "engine/engine.h"
#include "event/network.h"

/* Whose core does the work within a node. One side does it all if it has the other's memory
 * mapped. With COPIED_IN_CALLS the caller spends node_buffering_time at each end, and the transfer
 * loads only what cores share. */
enum copier { COPIED_BY_BOTH, COPIED_BY_SOURCE, COPIED_BY_SINK, COPIED_IN_CALLS };

/* The footprint of bytes that no cache holds. */
#define FOOTPRINT_UNCACHED (INT64_C(1) << 48)

struct transfer {
    struct place from, to;
    int64_t bytes; /* may be 0 */
    /* Within a node: the bytes that each of its ranks goes through before it comes to these again.
     * 0 stands for their source and their destination alone. */
    int64_t footprint;
    sim_time added_latency; /* on top of the route's */
    sim_time card_time;     /* for each message, if that is more than network.message_rate gives */
    int messages;           /* if above 1, the bytes are those of so many, sent back to back */
    enum traffic traffic;
    enum copier copier;
    bool fresh; /* the bytes have just been written, so only their writer's cache can hold them */
    bool pins;  /* the core that copies must pin the pages of the source */
    bool through_nic;        /* between ranks of one node, use the NIC and not a memory copy */
    struct callback sent;    /* the last byte has left, so the source may change; optional */
    struct callback arrived; /* the last byte is there; optional, and never before `sent` */
    const struct prefetch *prefetch; /* of `arrived`; optional */
};
