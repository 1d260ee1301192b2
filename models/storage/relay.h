/* I/O routers, as LNet has them. Each takes in a packet on one network, and then sends it on the
 * other. */
#pragma once

#include "models/transfer.h"

/* The hosts that stand for a router's two sides. */
struct relay {
    int front, back; /* towards the nodes, and the servers */
};

/* From now on, the hosts from `first` to below `end` are reached only through these routers. It
 * keeps the array, which is of struct relay. */
void relay_guard(int first, int end, GArray *relays);

/* As network_send, by way of the routers of either end. */
void relay_send(const struct transfer *transfer);
