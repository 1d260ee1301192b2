/* Attributes, and the keys that they are cached under. */
#pragma once

#include "mpi/object/object.h"

/* Who sets or reads a value. MPICH's Fortran binding passes these numbers. */
enum attribute_language {
    ATTRIBUTE_C = 0,
    ATTRIBUTE_FORTRAN_ADDRESS = 1,
    ATTRIBUTE_FORTRAN_INTEGER = 3,
};

/* How a language binding calls the callbacks of its program. */
typedef int attribute_copy_proxy(MPI_Copy_function *function, int handle, int keyval, void *state,
                                 enum attribute_language language, void *value, void **copy,
                                 int *flag);
typedef int attribute_delete_proxy(MPI_Delete_function *function, int handle, int keyval,
                                   enum attribute_language language, void *value, void *state);

/* A key for the objects of that kind. Either callback may be NULL. */
int keyval_create(enum handle_kind kind, MPI_Copy_function *copy, MPI_Delete_function *delete,
                  void *state);
void keyval_set_proxies(int keyval, attribute_copy_proxy *copy, attribute_delete_proxy *delete);

/* These fail with MPI_ERR_KEYVAL unless the program made the key for that kind of object, and with
 * the code of a callback that fails. A freed key lives on while attributes use it. */
int keyval_free(enum handle_kind kind, int keyval);
int attribute_set(int handle, int keyval, void *value, enum attribute_language language);
int attribute_get(int handle, int keyval, void **value, int *flag,
                  enum attribute_language language);
int attribute_delete(int handle, int keyval);

/* Frees a list without running its callbacks. */
struct attribute;
void attribute_drop_all(struct attribute *list);
