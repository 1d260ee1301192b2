/* What other modules need of one-sided communication. */
#pragma once

#include "mpi/core/handle.h"

struct rma_window;

/* Checks the settings. Called once, before any rank starts. */
bool rma_init(GError **error);

/* The running rank is in MPI_Finalize. */
void rma_finalize(void);

/* For MPI_WIN_BASE, _SIZE, _DISP_UNIT, _CREATE_FLAVOR and _MODEL: the value as C gets it. */
void *rma_window_attribute(struct rma_window *window, int keyval);
