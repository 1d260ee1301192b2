/* One contiguous read or write, as the system calls that ROMIO makes for it. Only time is spent. */
#pragma once

#include "mpi/io/file.h"

struct syscall {
    struct file *file;
    bool locked; /* the caller holds a lock on it */

    bool write;
    struct callback done;
    struct range whole, rest;
    sim_time start;
    sim_time time; /* summed over its uses */
    int error;     /* an errno, which stays */
};

/* Fill in the first two fields, and zero the rest before the first use. `done` runs as a later
 * event. It never blocks. */
void syscall_start(struct syscall *call, bool write, struct range range, struct callback done);
