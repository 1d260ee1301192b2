/* Generalised requests: operations that the program carries out itself. */
#pragma once

#include "mpi/request/request.h"

/* A replay has none of the functions. */
struct generalised_functions {
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *free;
    MPI_Grequest_cancel_function *cancel;
    void *state;
};

MPI_Request generalised_start(struct generalised_functions functions);

/* From now on its functions are called as Fortran subroutines. */
void generalised_set_fortran(MPI_Request handle);

/* The handle is valid. Fails unless it is of a generalised request that is still under way. */
int generalised_complete(MPI_Request handle);
