/* What the recorder asks of the real MPI library, and the one thing that it changes there. */
#pragma once

#include "event/call.h"

extern const struct call_queries mpich_queries;

/* MPICH gives one shared handle for every operation that completes at once. This puts a completed
 * request of its own, with the same status, in place of such a result. */
void mpich_separate_request(const struct call *call);

/* What MPI_File_open or MPI_File_delete will find, as in an io_note_event. NULL on the ranks that
 * do not look. The caller frees it. */
char *mpich_describe_file(const struct call *call);
