/* Error handlers. */
#pragma once

#include "mpi/object/object.h"

/* How the C++ binding calls a handler of its program. */
typedef void errhandler_proxy(int kind, void *object, int *code, void (*function)(void));

/* A handler for the objects of that kind. */
MPI_Errhandler errhandler_create(enum handle_kind kind, void (*function)(void));
void errhandler_set_proxy(MPI_Errhandler handler, errhandler_proxy *proxy);

/* Fails with MPI_ERR_ARG unless the handler is valid. */
int errhandler_check(MPI_Errhandler handler);

/* Nothing happens to a predefined handler. */
void errhandler_release(MPI_Errhandler handler);

/* Fails with MPI_ERR_ARG unless the handler is valid for that kind of object. */
int errhandler_attach(int handle, MPI_Errhandler handler);

/* The object's handler, for the program to free. */
MPI_Errhandler errhandler_get(int handle);

/* What MPI_Comm_call_errhandler and its kin do. */
int errhandler_call(int handle, int code);
