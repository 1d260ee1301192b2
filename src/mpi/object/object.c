#include "mpi/datatype/predefined.h"
#include "mpi/object/attribute.h"
#include "mpi/object/errhandler.h"
#include "mpi/object/record.h"

struct object_process *object_process(void)
{
    struct process *process = process_current();
    if (!process->objects) {
        process->objects = g_new0(struct object_process, 1);
        process->objects->records = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        process->objects->last_used_code = MPI_ERR_LASTCODE;
    }
    return process->objects;
}

static void *key_of(int handle)
{
    return GUINT_TO_POINTER((unsigned)handle);
}

struct object_record *object_find_record(int handle)
{
    const struct object_process *objects = process_current()->objects;
    return objects ? g_hash_table_lookup(objects->records, key_of(handle)) : NULL;
}

struct object_record *object_record(int handle)
{
    struct object_record *record = object_find_record(handle);
    if (!record) {
        record = g_new0(struct object_record, 1);
        g_hash_table_insert(object_process()->records, key_of(handle), record);
    }
    return record;
}

void object_free_handle(int handle)
{
    struct object_record *record = object_find_record(handle);
    if (record) {
        attribute_drop_all(record->attributes);
        errhandler_release(record->errhandler);
        g_free(record->name);
        g_hash_table_remove(object_process()->records, key_of(handle));
    }
    handle_free(handle);
}

const char *object_name(int handle)
{
    const struct object_record *record = object_find_record(handle);
    if (record && record->name)
        return record->name;
    if (handle == MPI_COMM_WORLD)
        return "MPI_COMM_WORLD";
    if (handle == MPI_COMM_SELF)
        return "MPI_COMM_SELF";
    return predefined_of(handle) ? predefined_at(handle)->name : "";
}

void object_set_name(int handle, const char *name)
{
    struct object_record *record = object_record(handle);
    g_free(record->name);
    record->name = g_strndup(name, strnlen(name, MPI_MAX_OBJECT_NAME - 1));
}
