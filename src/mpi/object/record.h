/* Where this folder keeps what a rank attaches to its objects. A rank that attaches nothing has
 * none of it. */
#pragma once

#include "mpi/object/object.h"

struct object_record {
    struct attribute *attributes; /* newest first */
    char *name;
    MPI_Errhandler errhandler; /* 0 until one is set */
};

struct object_process {
    GHashTable *records;       /* by handle */
    struct info *environment;  /* MPI_INFO_ENV */
    GHashTable *error_strings; /* by the codes that the program added */
    int added_codes;
    int last_used_code; /* what MPI_LASTUSEDCODE points to */
    int tool_users;     /* calls of MPI_T_init_thread that no MPI_T_finalize has matched */
    int tool_sessions;
};

/* The running rank's, made if need be. */
struct object_process *object_process(void);

/* NULL if nothing is attached to the object. */
struct object_record *object_find_record(int handle);

/* Made if need be. */
struct object_record *object_record(int handle);
