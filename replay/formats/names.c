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

/* `fields` lists, between spaces, those in which the name may stand. */
#define CONSTANT(name, fields) {"MPI_" #name, MPI_##name, " " fields " "}
static const struct {
    const char *name;
    int value;
    const char *fields;
} constants[] = {
    CONSTANT(ANY_SOURCE, "source"), CONSTANT(ANY_TAG, "tag recvtag"), CONSTANT(ROOT, "root"),
    CONSTANT(PROC_NULL, "source dest root target_rank rank"),
    CONSTANT(UNDEFINED, "color split_type index"), CONSTANT(COMM_TYPE_SHARED, "split_type"),
    CONSTANT(LOCK_EXCLUSIVE, "lock_type"), CONSTANT(LOCK_SHARED, "lock_type"),
    CONSTANT(MODE_NOCHECK, "assertion"), CONSTANT(MODE_NOSTORE, "assertion"),
    CONSTANT(MODE_NOPUT, "assertion"), CONSTANT(MODE_NOPRECEDE, "assertion"),
    CONSTANT(MODE_NOSUCCEED, "assertion"), CONSTANT(MODE_RDONLY, "amode"),
    CONSTANT(MODE_RDWR, "amode"), CONSTANT(MODE_WRONLY, "amode"), CONSTANT(MODE_CREATE, "amode"),
    CONSTANT(MODE_EXCL, "amode"), CONSTANT(MODE_DELETE_ON_CLOSE, "amode"),
    CONSTANT(MODE_UNIQUE_OPEN, "amode"), CONSTANT(MODE_APPEND, "amode"),
    CONSTANT(MODE_SEQUENTIAL, "amode"), CONSTANT(SEEK_SET, "whence"), CONSTANT(SEEK_CUR, "whence"),
    CONSTANT(SEEK_END, "whence"), CONSTANT(ORDER_C, "order"), CONSTANT(ORDER_FORTRAN, "order"),
    CONSTANT(DISTRIBUTE_BLOCK, "distribs"), CONSTANT(DISTRIBUTE_CYCLIC, "distribs"),
    CONSTANT(DISTRIBUTE_NONE, "distribs"), CONSTANT(DISTRIBUTE_DFLT_DARG, "dargs"),
};
/* clang-format on */

static bool is_listed(const char *fields, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = fields; (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

const char *names_of_value(const struct trace_field *field, int64_t value)
{
    for (size_t i = 0; field->object && value <= 0 && i < G_N_ELEMENTS(handles); i++)
        if (handles[i].handle == trace_predefined_handle(field->object, value))
            return handles[i].name;
    for (size_t i = 0; !field->object && i < G_N_ELEMENTS(constants); i++)
        if (constants[i].value == value && is_listed(constants[i].fields, field->name))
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
        if (strcmp(constants[i].name, name) != 0)
            continue;
        *value = constants[i].value;
        return is_listed(constants[i].fields, field->name);
    }
    return false;
}
