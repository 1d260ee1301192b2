/* Checks for the MPI test programs, which run on Farside and on real MPICH alike. */
#pragma once

#include <mpi.h>
#include <stdio.h>

#define EXPECT(condition) \
    do { \
        if (!(condition)) { \
            fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition); \
            MPI_Abort(MPI_COMM_WORLD, 1); \
        } \
    } while (0)

#define EXPECT_CLASS(call, wanted) EXPECT(error_class_of(call) == (wanted))

static inline int error_class_of(int code)
{
    int error_class;
    MPI_Error_class(code, &error_class);
    return error_class;
}
