/* Loops that poll with real RMA calls: the same small read and a flush, or the same lock and
 * unlock, again and again. Such a loop cannot be told from a benchmark, so it runs as it is for
 * rma.poll_after rounds. After that it pauses between rounds, while another rank computes or
 * sleeps, so that a long wait costs little real time. */
#pragma once

#include "mpi/rma/operation.h"

/* The running rank's rounds that were all alike. */
struct idling {
    const struct window *target;
    const void *address, *last_address; /* that this round and the last one read */
    int64_t rounds;
    sim_time since, computed;
};

void idle_init(void);

void idle_note_operation(const struct operation *operation);

/* A flush or an unlock of that target, or of ALL_TARGETS, is over. May block. */
void idle_end_round(struct window *window, int target);

/* The phrase of a rank that polls a window, as in struct process_wait. */
int idle_describe(const void *target, GString *text);
