/* What --check finds besides races: changed buffers, transfers across regions, and leaks. */
#pragma once

#include "check/space.h"
#include "mpi/rma/operation.h"

/* A buffer that the program must leave alone, with a checksum of its first `bytes`. */
struct sealed_buffer {
    struct buffer buffer; /* it has no type if there is nothing to check */
    int64_t bytes;
    uint64_t sum;
};

void misuse_seal(struct sealed_buffer *sealed, const struct buffer *buffer, int64_t bytes);
void misuse_check_seal(const struct sealed_buffer *sealed, const struct deed *deed);
/* The operation itself has written it. */
void misuse_reseal(struct sealed_buffer *sealed);
void misuse_unseal(struct sealed_buffer *sealed);

/* Reports contiguous bytes that lie in two registered regions, at the origin or at the target. */
void misuse_check_regions(const struct rma_operation *operation, const struct deed *deed);

/* Reports the running rank's windows, requests and blocks. */
void misuse_report_leaks(void);
