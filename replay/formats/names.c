#include "replay/formats/names.h"

#include <glib.h>
#include <mpi.h>
#include <string.h>

/* clang-format off */
#define HANDLE(name) {"MPI_" #name, MPI_##name}
static const struct {
    const char *name;
    int handle;
} handles[] = {
    HANDLE(COMM_WORLD), HANDLE(COMM_SELF), HANDLE(COMM_NULL), HANDLE(GROUP_EMPTY),
    HANDLE(GROUP_NULL), HANDLE(INFO_NULL), HANDLE(INFO_ENV), HANDLE(WIN_NULL),
    HANDLE(REQUEST_NULL), HANDLE(MESSAGE_NO_PROC), HANDLE(OP_NULL), HANDLE(DATATYPE_NULL),
    HANDLE(BYTE), HANDLE(CHAR), HANDLE(INT), HANDLE(LONG), HANDLE(DOUBLE), HANDLE(FLOAT),
    HANDLE(SIGNED_CHAR), HANDLE(UNSIGNED_CHAR), HANDLE(WCHAR), HANDLE(SHORT),
    HANDLE(UNSIGNED_SHORT), HANDLE(UNSIGNED), HANDLE(UNSIGNED_LONG), HANDLE(LONG_DOUBLE),
    HANDLE(LONG_LONG), HANDLE(LONG_LONG_INT), HANDLE(UNSIGNED_LONG_LONG), HANDLE(PACKED),
    HANDLE(LB), HANDLE(UB), HANDLE(FLOAT_INT), HANDLE(DOUBLE_INT), HANDLE(LONG_INT),
    HANDLE(SHORT_INT), HANDLE(2INT), HANDLE(LONG_DOUBLE_INT), HANDLE(COMPLEX),
    HANDLE(DOUBLE_COMPLEX), HANDLE(LOGICAL), HANDLE(REAL), HANDLE(DOUBLE_PRECISION),
    HANDLE(INTEGER), HANDLE(2INTEGER), HANDLE(2REAL), HANDLE(2DOUBLE_PRECISION), HANDLE(CHARACTER),
    HANDLE(REAL4), HANDLE(REAL8), HANDLE(REAL16), HANDLE(COMPLEX8), HANDLE(COMPLEX16),
    HANDLE(COMPLEX32), HANDLE(INTEGER1), HANDLE(INTEGER2), HANDLE(INTEGER4), HANDLE(INTEGER8),
    HANDLE(INT8_T), HANDLE(INT16_T), HANDLE(INT32_T), HANDLE(INT64_T), HANDLE(UINT8_T),
    HANDLE(UINT16_T), HANDLE(UINT32_T), HANDLE(UINT64_T), HANDLE(C_BOOL), HANDLE(C_FLOAT_COMPLEX),
    HANDLE(C_DOUBLE_COMPLEX), HANDLE(C_LONG_DOUBLE_COMPLEX), HANDLE(AINT), HANDLE(OFFSET),
    HANDLE(COUNT), HANDLE(CXX_BOOL), HANDLE(CXX_FLOAT_COMPLEX), HANDLE(CXX_DOUBLE_COMPLEX),
    HANDLE(CXX_LONG_DOUBLE_COMPLEX), HANDLE(SUM), HANDLE(MAX), HANDLE(MIN), HANDLE(PROD),
    HANDLE(LAND), HANDLE(BAND), HANDLE(LOR), HANDLE(BOR), HANDLE(LXOR), HANDLE(BXOR),
    HANDLE(MINLOC), HANDLE(MAXLOC), HANDLE(REPLACE), HANDLE(NO_OP),
};

/* A name has a row for each kind of argument in which it may stand. */
#define CONSTANT(name, kind) {"MPI_" #name, MPI_##name, CALL_KIND_##kind}
static const struct {
    const char *name;
    int value;
    enum call_kind kind;
} constants[] = {
    CONSTANT(ANY_SOURCE, SOURCE), CONSTANT(ANY_TAG, TAG), CONSTANT(ROOT, ROOT),
    CONSTANT(PROC_NULL, SOURCE), CONSTANT(PROC_NULL, DEST), CONSTANT(PROC_NULL, ROOT),
    CONSTANT(PROC_NULL, TARGET), CONSTANT(UNDEFINED, COLOR), CONSTANT(UNDEFINED, INDEX),
    CONSTANT(UNDEFINED, SPLIT_TYPE), CONSTANT(COMM_TYPE_SHARED, SPLIT_TYPE),
    CONSTANT(LOCK_EXCLUSIVE, LOCK_TYPE), CONSTANT(LOCK_SHARED, LOCK_TYPE),
    CONSTANT(MODE_NOCHECK, ASSERTION), CONSTANT(MODE_NOSTORE, ASSERTION),
    CONSTANT(MODE_NOPUT, ASSERTION), CONSTANT(MODE_NOPRECEDE, ASSERTION),
    CONSTANT(MODE_NOSUCCEED, ASSERTION), CONSTANT(MODE_RDONLY, AMODE),
    CONSTANT(MODE_RDWR, AMODE), CONSTANT(MODE_WRONLY, AMODE), CONSTANT(MODE_CREATE, AMODE),
    CONSTANT(MODE_EXCL, AMODE), CONSTANT(MODE_DELETE_ON_CLOSE, AMODE),
    CONSTANT(MODE_UNIQUE_OPEN, AMODE), CONSTANT(MODE_APPEND, AMODE),
    CONSTANT(MODE_SEQUENTIAL, AMODE), CONSTANT(SEEK_SET, WHENCE), CONSTANT(SEEK_CUR, WHENCE),
    CONSTANT(SEEK_END, WHENCE), CONSTANT(ORDER_C, ORDER), CONSTANT(ORDER_FORTRAN, ORDER),
    CONSTANT(DISTRIBUTE_BLOCK, DISTRIBUTION), CONSTANT(DISTRIBUTE_CYCLIC, DISTRIBUTION),
    CONSTANT(DISTRIBUTE_NONE, DISTRIBUTION), CONSTANT(DISTRIBUTE_DFLT_DARG, DARG),
};
/* clang-format on */

const char *names_of_value(const struct trace_field *field, int64_t value)
{
    for (size_t i = 0; field->object && value <= 0 && i < G_N_ELEMENTS(handles); i++)
        if (handles[i].handle == trace_predefined_handle(field->object, value))
            return handles[i].name;
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        if (constants[i].value == value && constants[i].kind == field->kind)
            return constants[i].name;
    return NULL;
}

bool names_find(const struct trace_field *field, const char *name, int64_t *value)
{
    for (size_t i = 0; field->object && i < G_N_ELEMENTS(handles); i++) {
        if (strcmp(handles[i].name, name) != 0)
            continue;
        *value = trace_predefined(handles[i].handle);
        return trace_predefined_handle(field->object, *value) == handles[i].handle;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++) {
        if (constants[i].kind != field->kind || strcmp(constants[i].name, name) != 0)
            continue;
        *value = constants[i].value;
        return true;
    }
    return false;
}
