/* What other modules need of MPI-IO. */
#pragma once

#include "mpi/core/handle.h"

struct file;

/* Checks the settings, --hint and ROMIO_HINTS. Called once, before any rank starts. */
bool io_init(GError **error);

/* In a replay, gives the running rank's next MPI_File_open or MPI_File_delete the text of the
 * io_note_event that it emitted when it was recorded. */
void io_replay_note(const char *text);
