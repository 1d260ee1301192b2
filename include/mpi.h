/* mpi.h as smpicc gives it: MPICH's, with SMPI's extensions. */
#ifndef SMPI_H
#define SMPI_H
#pragma GCC system_header

#include_next <mpi.h>

#include <smpi/extensions.h>

/* Programs written for SMPI get these without asking. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#endif
