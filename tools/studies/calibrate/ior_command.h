/* IOR's command line, which alone shows much of what a run did. */
#pragma once

#include "base/error.h"

struct ior_command {
    int64_t writes, reads, checks_writes;
    int64_t direct, sync, sync_each, barriers, pause, view;
    int64_t existing, keeps, many_files;
    int64_t block, transfer;      /* 0 if not given */
    int64_t stripes, stripe_size; /* 0: the default; -1 stripes: all targets */
    /* The first option that cannot be modelled in any row, and in a read, with the reason. */
    char *refusal, *read_refusal;
};

void ior_command_read(const char *line, struct ior_command *command);
void ior_command_clear(struct ior_command *command);
