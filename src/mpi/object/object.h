/* What a rank attaches to a communicator, datatype, window or file: attributes, a name and an error
 * handler. They are kept by handle, so the objects themselves know nothing of them. */
#pragma once

#include "mpi/core/handle.h"

/* A new communicator takes its parent's error handler, and a new file that of HANDLE_FILE_NULL. */
void object_inherit_errhandler(int handle, int parent);

/* Runs the copy callbacks of a duplicate. Returns the first one's error. */
int object_copy_attributes(int handle, int original);

/* Runs the delete callbacks, newest first, while the object can still be used. */
int object_delete_attributes(int handle);

/* Drops what is left, and frees the handle. */
void object_free_handle(int handle);

/* Gives an error to that object's handler, or to MPI_COMM_WORLD's if the handle is not valid.
 * Returns the code for the call to return. A fatal handler ends the run, with a message that names
 * the rank, its host, the line and `call`. */
int object_raise_error(int handle, int code, const struct call *call);

/* The name that the program gave it, or else the predefined one, or else "". */
const char *object_name(int handle);
void object_set_name(int handle, const char *name);
