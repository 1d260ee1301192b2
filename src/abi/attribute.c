/* Attributes and names of communicators, windows and datatypes. */
#include "mpi/object/attribute.h"
#include "abi/arguments.h"
#include "abi/frame.h"
#include "mpi/object/error_code.h"
#include "mpi/rma/rma.h"

/* A predefined key is odd. In Fortran it is one more. */
static int key_in_c(int keyval)
{
    return (keyval - 1) | 1;
}

static bool is_predefined(enum handle_kind kind, int keyval)
{
    if (kind == HANDLE_COMM)
        return keyval >= MPI_TAG_UB && keyval <= MPI_APPNUM + 1;
    return kind == HANDLE_WIN && keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL + 1;
}

/* NULL if it is not set. As under MPICH, every communicator has them. */
static int *environment_attribute(int keyval)
{
    static int largest_tag = ARGUMENT_LARGEST_TAG, host = MPI_PROC_NULL, io = MPI_ANY_SOURCE;
    static int clocks_agree = 1;
    static PER_PROCESS int application;
    switch (keyval) {
    case MPI_TAG_UB:
        return &largest_tag;
    case MPI_HOST:
        return &host;
    case MPI_IO:
        return &io;
    case MPI_WTIME_IS_GLOBAL:
        return &clocks_agree;
    case MPI_LASTUSEDCODE:
        return error_code_last_used();
    case MPI_APPNUM:
        application = rank_current->application;
        return &application;
    default:
        return NULL; /* MPI_UNIVERSE_SIZE: no process can be spawned */
    }
}

static void get_predefined(int handle, int keyval, void **value, int *flag,
                           enum attribute_language language)
{
    int key = key_in_c(keyval);
    bool of_window = handle_kind_of(handle) == HANDLE_WIN;
    void *found = of_window ? rma_window_attribute(handle_lookup(HANDLE_WIN, handle), key)
                            : environment_attribute(key);
    *flag = found || of_window;
    if (!*flag)
        return;
    if (language == ATTRIBUTE_C || key == MPI_WIN_BASE)
        *value = found;
    else
        *value = (void *)(key == MPI_WIN_SIZE ? *(MPI_Aint *)found : *(int *)found);
}

static int get(int handle, int keyval, void *value, int *flag, enum attribute_language language)
{
    if (!is_predefined(handle_kind_of(handle), keyval))
        return attribute_get(handle, keyval, value, flag, language);
    get_predefined(handle, keyval, value, flag, language);
    return MPI_SUCCESS;
}

int abi_get_attr(int handle, int keyval, void *value, int *flag)
{
    return get(handle, keyval, value, flag, ATTRIBUTE_C);
}

int abi_set_attr(int handle, int keyval, void *value)
{
    return attribute_set(handle, keyval, value, ATTRIBUTE_C);
}

int abi_delete_attr(int handle, int keyval)
{
    return attribute_delete(handle, keyval);
}

int abi_get_name(int handle, char *name, int *length)
{
    if (!name)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer for the name");
    *length = (int)g_strlcpy(name, object_name(handle), MPI_MAX_OBJECT_NAME);
    return MPI_SUCCESS;
}

int abi_set_name(int handle, const char *name)
{
    if (!name)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as the name");
    object_set_name(handle, name);
    return MPI_SUCCESS;
}

static int free_keyval(enum handle_kind kind, int *keyval)
{
    MPI_TRY(keyval_free(kind, *keyval));
    *keyval = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

int abi_comm_create_keyval(MPI_Copy_function *copy, MPI_Delete_function *delete, int *keyval,
                           void *state)
{
    *keyval = keyval_create(HANDLE_COMM, copy, delete, state);
    return MPI_SUCCESS;
}

int abi_comm_free_keyval(int *keyval)
{
    return free_keyval(HANDLE_COMM, keyval);
}

int abi_win_create_keyval(MPI_Copy_function *copy, MPI_Delete_function *delete, int *keyval,
                          void *state)
{
    *keyval = keyval_create(HANDLE_WIN, copy, delete, state);
    return MPI_SUCCESS;
}

int abi_win_free_keyval(int *keyval)
{
    return free_keyval(HANDLE_WIN, keyval);
}

int abi_type_create_keyval(MPI_Copy_function *copy, MPI_Delete_function *delete, int *keyval,
                           void *state)
{
    *keyval = keyval_create(HANDLE_DATATYPE, copy, delete, state);
    return MPI_SUCCESS;
}

int abi_type_free_keyval(int *keyval)
{
    return free_keyval(HANDLE_DATATYPE, keyval);
}

/* The Fortran binding has entries of its own, which say what its value is. */
#define AS_CALL(Name, statement, ...) \
    struct abi_frame frame = { \
        .call = {CALL_##Name, false, SITE_UNKNOWN, (const intptr_t[]){__VA_ARGS__}}}; \
    int code = abi_enter(&frame, __builtin_return_address(0)); \
    return abi_leave(&frame, code == MPI_SUCCESS ? (statement) : code)

#define FORTRAN_ENTRIES(Object, setter, getter) \
    ABI_EXPORT int setter(int handle, int keyval, void *value, enum attribute_language language) \
    { \
        AS_CALL(Object##_set_attr, attribute_set(handle, keyval, value, language), handle, keyval, \
                (intptr_t)value); \
    } \
    ABI_EXPORT int getter(int handle, int keyval, void *value, int *flag, \
                          enum attribute_language language) \
    { \
        AS_CALL(Object##_get_attr, get(handle, keyval, value, flag, language), handle, keyval, \
                (intptr_t)value, (intptr_t)flag); \
    }

FORTRAN_ENTRIES(Comm, MPII_Comm_set_attr, MPII_Comm_get_attr)
FORTRAN_ENTRIES(Win, MPII_Win_set_attr, MPII_Win_get_attr)
FORTRAN_ENTRIES(Type, MPII_Type_set_attr, MPII_Type_get_attr)

ABI_EXPORT void MPII_Keyval_set_proxy(int keyval, attribute_copy_proxy *copy,
                                      attribute_delete_proxy *delete)
{
    keyval_set_proxies(keyval, copy, delete);
}

/* MPI_COMM_DUP_FN and its kin. */
ABI_EXPORT int MPIR_Dup_fn(MPI_Comm comm, int keyval, void *state, void *value, void *copy,
                           int *flag)
{
    (void)comm, (void)keyval, (void)state;
    *(void **)copy = value;
    *flag = 1;
    return MPI_SUCCESS;
}
