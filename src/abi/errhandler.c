/* Error handlers, classes and strings. */
#include "mpi/object/errhandler.h"
#include "abi/abi.h"
#include "mpi/object/error_code.h"

#include <string.h>

static int create(enum handle_kind kind, void (*function)(void), MPI_Errhandler *errhandler)
{
    if (!function && mpi.payload)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as its function");
    *errhandler = errhandler_create(kind, function);
    return MPI_SUCCESS;
}

int abi_comm_create_errhandler(MPI_Comm_errhandler_function *function, MPI_Errhandler *errhandler)
{
    return create(HANDLE_COMM, (void (*)(void))function, errhandler);
}

int abi_win_create_errhandler(MPI_Win_errhandler_function *function, MPI_Errhandler *errhandler)
{
    return create(HANDLE_WIN, (void (*)(void))function, errhandler);
}

int abi_file_create_errhandler(MPI_File_errhandler_function *function, MPI_Errhandler *errhandler)
{
    return create(HANDLE_FILE, (void (*)(void))function, errhandler);
}

int abi_errhandler_free(MPI_Errhandler *errhandler)
{
    MPI_TRY(errhandler_check(*errhandler));
    errhandler_release(*errhandler);
    *errhandler = MPI_ERRHANDLER_NULL;
    return MPI_SUCCESS;
}

int abi_set_errhandler(int handle, MPI_Errhandler errhandler)
{
    return errhandler_attach(handle, errhandler);
}

int abi_get_errhandler(int handle, MPI_Errhandler *errhandler)
{
    *errhandler = errhandler_get(handle);
    return MPI_SUCCESS;
}

int abi_call_errhandler(int handle, int errorcode)
{
    return errhandler_call(handle, errorcode);
}

static int resolve_file(MPI_File file, int *handle)
{
    *handle = file == MPI_FILE_NULL ? HANDLE_FILE_NULL : handle_of_file(file);
    if (file != MPI_FILE_NULL && !handle_lookup(HANDLE_FILE, *handle))
        return mpi_error(MPI_ERR_FILE, "was given a file that is not open");
    return MPI_SUCCESS;
}

int abi_file_set_errhandler(MPI_File file, MPI_Errhandler errhandler)
{
    int handle;
    MPI_TRY(resolve_file(file, &handle));
    return errhandler_attach(handle, errhandler);
}

int abi_file_get_errhandler(MPI_File file, MPI_Errhandler *errhandler)
{
    int handle;
    MPI_TRY(resolve_file(file, &handle));
    return abi_get_errhandler(handle, errhandler);
}

int abi_file_call_errhandler(MPI_File fh, int errorcode)
{
    int handle;
    MPI_TRY(resolve_file(fh, &handle));
    return errhandler_call(handle, errorcode);
}

/* For the C++ binding. */
ABI_EXPORT void MPII_Errhandler_set_cxx(MPI_Errhandler errhandler, errhandler_proxy *proxy)
{
    errhandler_set_proxy(errhandler, proxy);
}

int abi_error_class(int errorcode, int *errorclass)
{
    *errorclass = error_code_class(errorcode);
    return MPI_SUCCESS;
}

int abi_error_string(int errorcode, char *string, int *resultlen)
{
    if (!string)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer for the string");
    const char *message = mpi_error_message(errorcode);
    g_snprintf(string, MPI_MAX_ERROR_STRING, "%s%s%s", error_code_text(errorcode),
               message ? ": the call " : "", message ? message : "");
    *resultlen = (int)strlen(string);
    return MPI_SUCCESS;
}

int abi_add_error_class(int *errorclass)
{
    return error_code_add_class(errorclass);
}

int abi_add_error_code(int errorclass, int *errorcode)
{
    return error_code_add(errorclass, errorcode);
}

int abi_add_error_string(int errorcode, const char *string)
{
    if (!string)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as the string");
    return error_code_set_text(errorcode, string);
}

/* MPICH's extensions. They return their errors, and call no handler. */
#define DELETE_ERROR(what, statement) \
    ABI_EXPORT int PMPIX_Delete_error_##what(int code) \
    { \
        bool from_program = rank_enter_simulator(); \
        int result = statement; \
        if (from_program) \
            rank_enter_program(); \
        return result; \
    } \
    ABI_ALIAS(MPIX_Delete_error_##what)

DELETE_ERROR(class, error_code_remove(code, true));
DELETE_ERROR(code, error_code_remove(code, false));
DELETE_ERROR(string, error_code_set_text(code, ""));
