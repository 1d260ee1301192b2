/* Writes a wildcard MPI_Irecv with the source and tag that the program was told of, since
 * its later calls may answer that sender. The rank's records wait here until the match is known. */
#pragma once

#include "trace/capture/completions.h"
#include "trace/capture/polls.h"

/* What is held back. NULL while the rank has no such receive open. */
struct wildcards;

/* Passes a record on, or holds it back. If too much is held, the oldest receive stays a wildcard.
 */
void wildcards_add(struct wildcards **held, const struct trace_record *record,
                   struct record_sink sink);

/* Takes note of a request's end. `wildcards` is what is held, or NULL. */
void wildcards_settle(struct completion completion, void *wildcards);

/* Passes on what is held. */
void wildcards_flush(struct wildcards **held, struct record_sink sink);
