/* The arithmetic of the predefined operations. */
#pragma once

#include "mpi/datatype/predefined.h"

/* inout[i] = in[i] op inout[i], on packed values that need not be aligned. */
typedef void kernel(const void *in, void *inout, int64_t count);

/* The low byte of a predefined operation's handle numbers it. */
#define KERNEL_SLOT(op) ((op)&0xff)
enum { KERNEL_SLOTS = KERNEL_SLOT(MPI_NO_OP) + 1 };

extern kernel *const kernels[FORMAT_COUNT][KERNEL_SLOTS];
