/* What a program's or library's file says about it. */
#pragma once

#include "base/error.h"

typedef struct binary {
    char *path;
    bool is_elf;       /* and not a script */
    char *interpreter; /* the dynamic loader, or NULL */
    bool contains_mpi; /* it was linked with a static MPI library */
    GPtrArray *needed; /* the names of its libraries */
    GPtrArray *imports;
} binary;

void binary_free(struct binary *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(binary, binary_free)

struct binary *binary_read(const char *path, GError **error);

/* Finds a program as a shell would, or else in the working folder. Fails, with what to do, if
 * Farside cannot run it. */
struct binary *binary_find_program(const char *name, GError **error);
