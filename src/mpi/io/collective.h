/* One collective read or write in two phases. It exists once, for all its ranks. */
#pragma once

#include "mpi/io/operation.h"
#include "mpi/io/schedule.h"

struct io_collective {
    int64_t id;
    struct file_shared *shared;
    bool write;
    int size;
    struct io_operation **operations; /* one for each member */
    struct footprint *footprints;
    struct plan plan;
    struct schedule *schedule;

    unsigned stages_begun;
    struct join stage;      /* of the one under way */
    sim_time alltoall_time; /* of an alltoall of one count, when all start together */
    sim_time exchange_start;
    sim_time storage_time; /* of the aggregator that spent longest in the file system */
    int error;             /* an errno */
};

/* The executor: runs the rounds of any plan, for reads and writes alike, and then `done`, perhaps
 * at once. It never blocks. */
void rounds_run(struct io_collective *collective, struct callback done);

/* The time to merge the sorted lists of `senders` ranks. */
sim_time rounds_sort_time(int64_t pieces, int senders);
