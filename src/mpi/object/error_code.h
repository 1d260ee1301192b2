/* What error codes mean: the predefined classes, and what a rank's program adds. */
#pragma once

#include "mpi/core/process.h"

int error_code_class(int code);

/* The program's own string for a code that it added, and otherwise what its class means. */
const char *error_code_text(int code);

/* "MPI_ERR_TYPE", in new memory. */
char *error_code_class_name(int code);

/* They fail with MPI_ERR_OTHER when no number is left, and with MPI_ERR_ARG. */
int error_code_add_class(int *error_class);
int error_code_add(int error_class, int *code);
int error_code_set_text(int code, const char *text);
int error_code_remove(int code, bool is_class);

/* The value of the attribute MPI_LASTUSEDCODE. */
int *error_code_last_used(void);
