/* The first letters of the names of libraries whose MPI calls get the site of their own caller. */
#pragma once

#define BINDING_NAMES "libmpichfort.so", "libmpifort.so", "libmpichcxx.so", "libmpicxx.so"

/* Users know these, too, only by the line of their program that calls them. */
#define BINDING_LIKE_NAMES "libhdf5", "libnetcdf", "libpnetcdf", "libarmci", "libcaf_"
