/* What other modules need of MPI-IO. */
#pragma once

#include "mpi/core/handle.h"

struct file;

/* Checks the settings, --hint and ROMIO_HINTS. Called once, before any rank starts. */
bool io_init(GError **error);
