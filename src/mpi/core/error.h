/* MPI errors. Functions of this layer return MPI_SUCCESS or an error code, and the exported
 * function hands a code to the right error handler. */
#pragma once

#include <glib.h>
#include <mpi.h>

/* Returns a code of that class, for which MPI_Error_string gives the message. The message follows
 * the name of the call, as in "MPI_Put writes past the end of ...", so start it with a verb. Lines
 * after the first start with two spaces. */
int mpi_error(int error_class, const char *format, ...) G_GNUC_PRINTF(2, 3) __attribute__((cold));

/* Returns from the calling function if `call` gives an error. */
#define MPI_TRY(call) \
    do { \
        int code_ = (call); \
        if (G_UNLIKELY(code_ != MPI_SUCCESS)) \
            return code_; \
    } while (0)

/* The class of a code, as in MPICH's layout. */
static inline int mpi_error_class(int code)
{
    return code & 0x7f;
}

/* The message of a recent code from mpi_error, or NULL. */
const char *mpi_error_message(int code);
