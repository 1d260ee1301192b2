/* What other modules need of point-to-point communication. */
#pragma once

/* The running rank is in MPI_Finalize. Blocks while a send still needs its memory. */
void p2p_finalize(void);
