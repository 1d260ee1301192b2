/* What a NIC can serve without its target's processor: the rma.hardware_ settings. */
#pragma once

#include "mpi/rma/operation.h"

/* Fails for a bad list in one of them. */
bool hardware_init(GError **error);
bool hardware_serves(const struct rma_operation *operation, bool contiguous);
