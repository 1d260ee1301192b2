/* Starting a put, a get, an accumulate or an atomic. */
#pragma once

#include "event/rma.h"
#include "mpi/rma/window.h"

/* Typed data as a call names it. */
struct access_data {
    const void *base;
    int64_t count;
    MPI_Datatype type;
};

struct access {
    enum rma_kind kind;
    struct access_data source, result; /* those that the kind has */
    const void *compare;
    struct {
        int rank;
        int64_t displacement, count;
        MPI_Datatype type;
    } target;
    MPI_Op op;
    MPI_Request *request; /* NULL unless it is a request form */
};

/* Checks everything, and starts it. Blocks for the origin's own time. */
int access_start(struct rma_window *window, const struct access *access);
