/* IOR's command line, which alone shows much of what a run did. */
#pragma once

#include "base/error.h"

struct ior_command {
    const char *api, *pattern, *status_file; /* NULL if not given */
    int64_t writes, reads, checks_writes, checks_reads;
    int64_t direct, sync, sync_each, barriers, pause, view, collective;
    int64_t own_files, existing, keeps, many_files;
    int64_t reorders, offset, reorders_at_random;
    int64_t block, transfer, segments; /* 0 if not given */
    int64_t stripes, stripe_size;      /* 0: the default; -1 stripes: all targets */
    int64_t deadline, wears_out, most_transfers;
    const char *refusal; /* the first option that cannot be modelled, with the reason */
};

struct ior_command ior_command_read(const char *line);
