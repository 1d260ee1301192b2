#include "mpi/object/error_code.h"

#include "mpi/object/record.h"

/* What a program adds has the ADDED bit. The low byte is the class, with ADDED_CLASS set if that
 * was added too, and the bits between number the codes. */
enum { ADDED = 1 << 30, ADDED_CLASS = 0x80, CODE_SHIFT = 8 };
enum { MOST_CLASSES = ADDED_CLASS - 1, MOST_CODES = (ADDED >> CODE_SHIFT) - 1 };

static const struct {
    const char *name, *text;
} classes[ADDED_CLASS] = {
#define CLASS(name, text) [name] = {#name, text},
#include "mpi/object/error_classes.def"
};

int error_code_class(int code)
{
    return code & ADDED && code & ADDED_CLASS ? code & (ADDED | 0xff) : mpi_error_class(code);
}

static bool was_added(int code)
{
    const struct object_process *objects = process_current()->objects;
    return objects && objects->error_strings &&
           g_hash_table_contains(objects->error_strings, GINT_TO_POINTER(code));
}

const char *error_code_text(int code)
{
    if (was_added(code))
        return g_hash_table_lookup(object_process()->error_strings, GINT_TO_POINTER(code));
    const char *text = code & ADDED ? NULL : classes[mpi_error_class(code)].text;
    return text ? text : "unknown error code";
}

char *error_code_class_name(int code)
{
    int error_class = error_code_class(code);
    if (error_class & ADDED || !classes[error_class].name)
        return g_strdup_printf("error class %d", error_class);
    return g_strdup(classes[error_class].name);
}

static void set_text(int code, const char *text)
{
    struct object_process *objects = object_process();
    if (!objects->error_strings)
        objects->error_strings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(objects->error_strings, GINT_TO_POINTER(code), g_strdup(text));
}

int error_code_add_class(int *error_class)
{
    for (int number = 1; number <= MOST_CLASSES; number++) {
        *error_class = ADDED | ADDED_CLASS | number;
        if (!was_added(*error_class)) {
            set_text(*error_class, "");
            *error_code_last_used() = MAX(*error_code_last_used(), *error_class);
            return MPI_SUCCESS;
        }
    }
    return mpi_error(MPI_ERR_OTHER, "cannot add more than %d error classes", MOST_CLASSES);
}

int error_code_add(int error_class, int *code)
{
    struct object_process *objects = object_process();
    if (error_code_class(error_class) != error_class ||
        !(error_class & ADDED ? was_added(error_class) : classes[error_class].name != NULL))
        return mpi_error(MPI_ERR_ARG, "was given %d, which is no error class", error_class);
    if (objects->added_codes == MOST_CODES)
        return mpi_error(MPI_ERR_OTHER, "cannot add more than %d error codes", MOST_CODES);
    *code = ADDED | ++objects->added_codes << CODE_SHIFT | error_class;
    set_text(*code, "");
    return MPI_SUCCESS;
}

int error_code_set_text(int code, const char *text)
{
    if (!was_added(code))
        return mpi_error(MPI_ERR_ARG, "was given %d, which is no code that the program added",
                         code);
    set_text(code, text);
    return MPI_SUCCESS;
}

int error_code_remove(int code, bool is_class)
{
    if (!was_added(code) || (error_code_class(code) == code) != is_class)
        return mpi_error(MPI_ERR_OTHER, "was given %d, which is no %s that the program added", code,
                         is_class ? "class" : "code");
    g_hash_table_remove(object_process()->error_strings, GINT_TO_POINTER(code));
    return MPI_SUCCESS;
}

int *error_code_last_used(void)
{
    return &object_process()->last_used_code;
}
