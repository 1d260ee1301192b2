/* What moving bytes costs. Sizes and places go in, and completion events come out. */
#pragma once

#include "engine/engine.h"
#include "event/network.h"
#include "platform/platform.h"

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
    const struct foresight *foresight; /* of `arrived`; optional */
};

/* Chooses the model of network.model. Call it after all endpoints have been added. */
bool network_init(struct platform *platform, const struct settings *settings, GError **error);

/* Runs the engine's loop, inside whatever the model needs around it. */
void network_run_engine(void);

/* Starts a transfer now. It never blocks, and its callbacks run as later events. It pays the NIC's
 * message rate and every link of the route or, inside a node, its cores and memory. A transfer may
 * overtake a larger one. A missing route ends the run with a message. */
void network_send(const struct transfer *transfer);

/* What a transfer would take if it met no other. */
struct lone_time {
    sim_time latency, bandwidth;
};
struct lone_time network_lone_time(const struct transfer *transfer);

/* The processor time of one message at each end. It is the caller who spends it. */
sim_time network_send_overhead(int64_t bytes, bool blocking);
sim_time network_receive_overhead(int64_t bytes);
