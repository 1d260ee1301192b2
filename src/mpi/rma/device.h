/* The PCIe path between a node and its device memory. The node's ranks share it, and it carries one
 * transfer at a time in each direction. Each function runs `next` on the operation, as an event. */
#pragma once

#include "mpi/rma/operation.h"

/* Until the data can enter the network. On the direct path the rest is read as it is sent, and the
 * operation's read_ends is the earliest that the last byte can arrive. */
void device_read(struct rma_operation *operation, struct place place, int64_t bytes,
                 operation_step *next);

/* From the arrival of the last byte until it is in the device. The direct path has been carrying
 * the data since it set out. */
void device_write(struct rma_operation *operation, struct place place, int64_t bytes,
                  operation_step *next);
