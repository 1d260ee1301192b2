/* A program that waits for any of many requests passes nearly the same list again and again. So a
 * rank keeps a copy of its last long list, with the state of each request, and a call looks up only
 * the handles that have changed. */
#pragma once

#include "mpi/request/request.h"

/* Makes the running rank's copy that of this list, and returns a number that stands for it. Returns
 * 0 for a short list, and for one with a handle that is not valid or that is there twice. */
int64_t watch_follow(const MPI_Request *handles, int count);

/* Whether the running rank's copy is still the one with that number. */
bool watch_is_current(int64_t number);

/* The first active request from `from` on that is complete, or is not; or MPI_UNDEFINED. */
int watch_first_that_is(int from, bool complete);

/* Tell its owner's copy that a request is now complete; or that it is being started, retired or
 * freed. */
void watch_note_complete(const struct request *request);
void watch_forget(struct request *request);
