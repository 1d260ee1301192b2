/* The wait and test calls. A test that finds nothing spends the time of a poll, and looks again. */
#pragma once

#include "mpi/request/request.h"

/* Each handle is valid or MPI_REQUEST_NULL. */
struct request_list {
    int count;
    MPI_Request *handles;
    int64_t watch; /* 0, or what watch_follow has made of it */
};

/* They wait if `flag` is NULL or `block` is true, and otherwise test. */
int wait_for_all(struct request_list list, int *flag, MPI_Status *statuses);
int wait_for_any(struct request_list list, int *index, int *flag, MPI_Status *status);
int wait_for_some(struct request_list list, bool block, int *count, int *indices,
                  MPI_Status *statuses);

/* MPI_Request_get_status. */
int wait_peek(MPI_Request handle, int *flag, MPI_Status *status);

/* Whether `ready` holds for the wait's subject, after waiting for that or else after one poll. */
bool wait_until(bool (*ready)(const void *subject), struct process_wait wait, bool block);
