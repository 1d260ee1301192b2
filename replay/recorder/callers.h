/* Sees through the libraries that make MPI calls on the program's behalf. */
#pragma once

#include <stdbool.h>

/* Whether the address is in MPICH's Fortran or C++ binding. */
bool callers_is_binding(const void *address);

/* For a call that returns to `address`: the nearest return address outside those libraries. */
const void *callers_find_program(const void *address);
