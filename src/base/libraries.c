#include "base/libraries.h"

#include <string.h>

static const struct library {
    const char *start; /* of its name */
    unsigned roles;
} libraries[] = {
    {"libmpich.so.12", LIBRARY_MPICH | LIBRARY_OVER_FILES},
    {"libmpi.so.12", LIBRARY_MPICH | LIBRARY_OVER_FILES},
    {"libfarside.so", LIBRARY_OVER_FILES},
    {"libmpi.so.40", LIBRARY_OPEN_MPI},
    {"libmpi.so.20", LIBRARY_OPEN_MPI},
    {"libmpi_mpifh.so", LIBRARY_OPEN_MPI},
    {"libopen-pal.so", LIBRARY_OPEN_MPI},
    {"libsimgrid.so", LIBRARY_SMPI},
    {"libmpichfort.so", LIBRARY_BINDING},
    {"libmpifort.so", LIBRARY_BINDING},
    {"libmpichcxx.so", LIBRARY_BINDING},
    {"libmpicxx.so", LIBRARY_BINDING},
    {"libhdf5", LIBRARY_OVER_MPI},
    {"libnetcdf", LIBRARY_OVER_MPI},
    {"libpnetcdf", LIBRARY_OVER_MPI},
    {"libarmci", LIBRARY_OVER_MPI},
    {"libcaf_", LIBRARY_OVER_MPI},
    {"libc.so", LIBRARY_OVER_FILES},
    {"libgfortran", LIBRARY_OVER_FILES | LIBRARY_FORTRAN_UNITS},
    {"libstdc++.so", LIBRARY_RUNTIME | LIBRARY_OVER_FILES | LIBRARY_CXX_STREAMS},
    {"libc++.so", LIBRARY_RUNTIME},
    {"libc++abi.so", LIBRARY_RUNTIME},
    {"libgomp.so", LIBRARY_RUNTIME},
    {"libgomp", LIBRARY_OPENMP_TEAMS}, /* also the renamed copies in Python's packages */
    {"linux-vdso.so", LIBRARY_SYSTEM},
    {"libgcc_s.so", LIBRARY_SYSTEM},
    {"libpthread.so", LIBRARY_SYSTEM},
    {"libdl.so", LIBRARY_SYSTEM},
    {"librt.so", LIBRARY_SYSTEM},
    {"libomp.so", LIBRARY_SYSTEM},
    {"libunwind.so", LIBRARY_SYSTEM},
    {"vgpreload_", LIBRARY_SYSTEM},
    {"libucp.so", LIBRARY_SERVICE},
    {"libuct.so", LIBRARY_SERVICE},
    {"libucs.so", LIBRARY_SERVICE},
    {"libucm.so", LIBRARY_SERVICE},
    {"libnuma.so", LIBRARY_SERVICE},
    {"libcurl", LIBRARY_SERVICE},
    {"libcrypto.so", LIBRARY_SERVICE},
    {"libhwloc.so", LIBRARY_SERVICE},
    {NULL, 0},
};

bool library_is(const char *name, unsigned roles)
{
    name = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    for (const struct library *row = libraries; row->start; row++)
        if (row->roles & roles && strncmp(name, row->start, strlen(row->start)) == 0)
            return true;
    return false;
}
