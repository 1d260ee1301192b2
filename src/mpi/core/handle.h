/* The handles of a rank's objects, in MPICH's bit layout. Each rank numbers its own, so a handle
 * does not depend on what other ranks do. Predefined handles are not in the table. */
#pragma once

#include "mpi/core/process.h"

enum handle_kind {
    HANDLE_COMM = 1,
    HANDLE_GROUP,
    HANDLE_DATATYPE,
    HANDLE_FILE,
    HANDLE_ERRHANDLER,
    HANDLE_OP,
    HANDLE_INFO,
    HANDLE_WIN,
    HANDLE_KEYVAL,
    HANDLE_MESSAGE,
    HANDLE_REQUEST,
};

enum { HANDLE_INDEX_BITS = 26 };

static inline enum handle_kind handle_kind_of(int handle)
{
    return (unsigned)handle >> HANDLE_INDEX_BITS & 0xf;
}

static inline int handle_index_of(int handle)
{
    return handle & ((1 << HANDLE_INDEX_BITS) - 1);
}

/* All three are for the running rank. */
int handle_create(enum handle_kind kind, void *object);
void handle_free(int handle);

/* NULL unless it is a live handle of that kind. */
static inline void *handle_lookup(enum handle_kind kind, int handle)
{
    const struct process *process = process_current();
    int index = handle_index_of(handle);
    if (handle_kind_of(handle) != kind || index >= process->handle_count ||
        process->handles[index].handle != handle)
        return NULL;
    return process->handles[index].object;
}

/* MPI_File is a pointer type, and carries a handle as its value. */
static inline MPI_File handle_to_file(int handle)
{
    return (MPI_File)(uintptr_t)(unsigned)handle;
}

static inline int handle_of_file(MPI_File file)
{
    return (int)(uintptr_t)file;
}

/* Stands for MPI_FILE_NULL, which has an error handler of its own. */
enum { HANDLE_FILE_NULL = HANDLE_FILE << HANDLE_INDEX_BITS };
