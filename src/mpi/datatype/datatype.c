#include "mpi/datatype/predefined.h"

struct datatype *datatype_of(MPI_Datatype handle)
{
    struct predefined *predefined = predefined_of(handle);
    return predefined ? &predefined->type : handle_lookup(HANDLE_DATATYPE, handle);
}

int datatype_find(MPI_Datatype handle, struct datatype **type)
{
    *type = datatype_of(handle);
    if (G_LIKELY(*type))
        return MPI_SUCCESS;
    if (handle == MPI_DATATYPE_NULL)
        return mpi_error(MPI_ERR_TYPE, "was given MPI_DATATYPE_NULL as a datatype");
    return mpi_error(MPI_ERR_TYPE, "was given 0x%x, which is no datatype or has been freed",
                     (unsigned)handle);
}

int datatype_resolve(MPI_Datatype handle, struct datatype **type)
{
    MPI_TRY(datatype_find(handle, type));
    if (G_UNLIKELY(!(*type)->committed))
        return mpi_error(MPI_ERR_TYPE, "was given a datatype that is not committed\n"
                                       "  call MPI_Type_commit before using it");
    return MPI_SUCCESS;
}

void datatype_destroy(struct datatype *type)
{
    for (int64_t i = 0; i < type->member_count; i++)
        datatype_release(type->members[i].type);
    g_free(type->members);
    g_free(type->recipe);
    g_slist_free_full(type->layouts, g_free);
    g_free(type);
}

MPI_Datatype datatype_publish(struct datatype *type)
{
    if (type->predefined)
        return type->element;
    if (datatype_is_derived(type))
        return handle_create(HANDLE_DATATYPE, datatype_hold(type));
    if (!type->handle)
        type->handle = handle_create(HANDLE_DATATYPE, datatype_hold(type));
    return type->handle;
}

struct range datatype_span(const struct datatype *type, int64_t count)
{
    if (count == 0 || type->size == 0)
        return (struct range){0, 0};
    int64_t last = (count - 1) * type->extent;
    return (struct range){type->true_bounds.begin + MIN(last, 0),
                          type->true_bounds.end + MAX(last, 0)};
}

int64_t datatype_runs(const struct datatype *type, int64_t count)
{
    return type->dense ? count > 0 && type->size > 0 : count * type->layout->runs;
}

int64_t datatype_elements_in(const struct datatype *type, int64_t bytes)
{
    if (type->size == 0)
        return bytes ? -1 : 0;
    int64_t elements = bytes / type->size * type->basic_count;
    bytes %= type->size;
    for (int64_t i = 0; i < type->member_count && bytes > 0; i++) {
        struct datatype_member member = type->members[i];
        int64_t taken = MIN(bytes, member.count * member.type->size);
        int64_t more = datatype_elements_in(member.type, taken);
        if (more < 0)
            return -1;
        elements += more;
        bytes -= taken;
    }
    return bytes ? -1 : elements;
}

const char *datatype_describe(const struct datatype *type)
{
    return datatype_is_derived(type) ? "a derived type" : predefined_at(type->element)->name;
}
