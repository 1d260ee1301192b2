/* The shared libraries that Farside knows by name. The recorder uses this too, so it needs no GLib.
 */
#pragma once

#include <stdbool.h>

enum library_role {
    LIBRARY_MPICH = 1 << 0, /* Farside stands in for it */
    LIBRARY_OPEN_MPI = 1 << 1,
    LIBRARY_SMPI = 1 << 2,
    /* Users know an MPI call from these by the line of their program that led to it. */
    LIBRARY_BINDING = 1 << 3,
    LIBRARY_OVER_MPI = 1 << 4,
    LIBRARY_OVER_FILES = 1 << 5, /* the same for its file calls */
    /* Its globals serve all ranks. Its thread-locals are private: they hold the exceptions in
     * flight and the OpenMP team. */
    LIBRARY_RUNTIME = 1 << 6,
    LIBRARY_SYSTEM = 1 << 7, /* ranks share all of it */
    /* Programs get it, and all that it needs, by linking to MPICH or HDF5. It is made to serve a
     * whole process, and copies would multiply the cost of a switch. */
    LIBRARY_SERVICE = 1 << 8,
    LIBRARY_CXX_STREAMS = 1 << 9,
    LIBRARY_FORTRAN_UNITS = 1 << 10,
    LIBRARY_OPENMP_TEAMS = 1 << 11,
};

/* Whether the library of that name or path has any of the roles. */
bool library_is(const char *name, unsigned roles);
