/* Questions about datatypes, and about the data that a status describes. */
#include "abi/abi.h"
#include "mpi/datatype/recipe.h"
#include "mpi/request/request.h"

#include <inttypes.h>

int abi_type_size(MPI_Datatype datatype, struct numbers size)
{
    struct datatype *type;
    MPI_TRY(datatype_find(datatype, &type));
    numbers_set(size, type->size, MPI_UNDEFINED);
    return MPI_SUCCESS;
}

int abi_type_get_extent(MPI_Datatype datatype, struct numbers lb, struct numbers extent)
{
    struct datatype *type;
    MPI_TRY(datatype_find(datatype, &type));
    numbers_set(lb, type->lower_bound, MPI_UNDEFINED);
    numbers_set(extent, type->extent, MPI_UNDEFINED);
    return MPI_SUCCESS;
}

int abi_type_extent(MPI_Datatype datatype, MPI_Aint *extent)
{
    return abi_type_get_extent(datatype, NUMBERS(&(MPI_Count){0}), NUMBERS(extent));
}

int abi_type_lb(MPI_Datatype datatype, MPI_Aint *displacement)
{
    return abi_type_get_extent(datatype, NUMBERS(displacement), NUMBERS(&(MPI_Count){0}));
}

int abi_type_ub(MPI_Datatype datatype, MPI_Aint *displacement)
{
    MPI_Count lb, extent;
    MPI_TRY(abi_type_get_extent(datatype, NUMBERS(&lb), NUMBERS(&extent)));
    *displacement = lb + extent;
    return MPI_SUCCESS;
}

int abi_type_get_true_extent(MPI_Datatype datatype, struct numbers true_lb,
                             struct numbers true_extent)
{
    struct datatype *type;
    MPI_TRY(datatype_find(datatype, &type));
    numbers_set(true_lb, type->true_bounds.begin, MPI_UNDEFINED);
    numbers_set(true_extent, range_length(type->true_bounds), MPI_UNDEFINED);
    return MPI_SUCCESS;
}

int abi_type_match_size(int typeclass, int size, MPI_Datatype *datatype)
{
    static const MPI_Datatype candidates[][5] = {
        [MPI_TYPECLASS_REAL] = {MPI_REAL4, MPI_REAL8, MPI_REAL16},
        [MPI_TYPECLASS_INTEGER] = {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8},
        [MPI_TYPECLASS_COMPLEX] = {MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32},
    };
    if (typeclass < MPI_TYPECLASS_REAL || typeclass > MPI_TYPECLASS_COMPLEX)
        return mpi_error(MPI_ERR_ARG, "was given %d, which is no class of types", typeclass);
    for (const MPI_Datatype *candidate = candidates[typeclass]; *candidate; candidate++) {
        if (datatype_of(*candidate)->size == size) {
            *datatype = *candidate;
            return MPI_SUCCESS;
        }
    }
    return mpi_error(MPI_ERR_ARG, "finds no type of %d bytes in that class", size);
}

static int64_t contents_length(const struct datatype *type, enum recipe_array array)
{
    return type->recipe ? recipe_length(type->recipe, array) : 0;
}

static int64_t contents_types(const struct datatype *type)
{
    return datatype_is_derived(type) ? type->member_count : 0;
}

int abi_type_get_envelope_c(MPI_Datatype datatype, MPI_Count *num_integers,
                            MPI_Count *num_addresses, MPI_Count *num_large_counts,
                            MPI_Count *num_datatypes, int *combiner)
{
    struct datatype *type;
    MPI_TRY(datatype_find(datatype, &type));
    *num_integers = contents_length(type, RECIPE_INTEGERS);
    *num_addresses = contents_length(type, RECIPE_ADDRESSES);
    *num_large_counts = contents_length(type, RECIPE_LARGE_COUNTS);
    *num_datatypes = contents_types(type);
    *combiner = type->recipe ? type->recipe->combiner : MPI_COMBINER_NAMED;
    return MPI_SUCCESS;
}

static int check_not_large(MPI_Datatype datatype)
{
    struct datatype *type;
    MPI_TRY(datatype_find(datatype, &type));
    if (contents_length(type, RECIPE_LARGE_COUNTS) > 0)
        return mpi_error(MPI_ERR_OTHER, "was given a type made with large counts; use its _c form");
    return MPI_SUCCESS;
}

int abi_type_get_envelope(MPI_Datatype datatype, int *num_integers, int *num_addresses,
                          int *num_datatypes, int *combiner)
{
    MPI_Count integers, addresses, large_counts, types;
    MPI_TRY(check_not_large(datatype));
    MPI_TRY(
        abi_type_get_envelope_c(datatype, &integers, &addresses, &large_counts, &types, combiner));
    *num_integers = (int)integers;
    *num_addresses = (int)addresses;
    *num_datatypes = (int)types;
    return MPI_SUCCESS;
}

static int check_room(const char *what, int64_t needed, int64_t room, const void *array)
{
    if (room < needed || (needed > 0 && !array))
        return mpi_error(MPI_ERR_ARG, "needs room for %" PRId64 " %s", needed, what);
    return MPI_SUCCESS;
}

int abi_type_get_contents_c(MPI_Datatype datatype, MPI_Count max_integers, MPI_Count max_addresses,
                            MPI_Count max_large_counts, MPI_Count max_datatypes, int *integers,
                            MPI_Aint *addresses, MPI_Count *large_counts, MPI_Datatype *datatypes)
{
    struct datatype *type;
    MPI_TRY(datatype_find(datatype, &type));
    if (type->predefined)
        return mpi_error(MPI_ERR_TYPE, "was given %s, which has no contents",
                         datatype_describe(type));
    MPI_TRY(check_room("integers", contents_length(type, RECIPE_INTEGERS), max_integers, integers));
    MPI_TRY(
        check_room("addresses", contents_length(type, RECIPE_ADDRESSES), max_addresses, addresses));
    MPI_TRY(check_room("large counts", contents_length(type, RECIPE_LARGE_COUNTS), max_large_counts,
                       large_counts));
    MPI_TRY(check_room("datatypes", contents_types(type), max_datatypes, datatypes));
    recipe_copy(type->recipe, RECIPE_INTEGERS, integers);
    recipe_copy(type->recipe, RECIPE_ADDRESSES, addresses);
    recipe_copy(type->recipe, RECIPE_LARGE_COUNTS, large_counts);
    for (int64_t i = 0; i < contents_types(type); i++)
        datatypes[i] = datatype_publish(type->members[i].type);
    return MPI_SUCCESS;
}

int abi_type_get_contents(MPI_Datatype datatype, int max_integers, int max_addresses,
                          int max_datatypes, int *integers, MPI_Aint *addresses,
                          MPI_Datatype *datatypes)
{
    MPI_TRY(check_not_large(datatype));
    return abi_type_get_contents_c(datatype, max_integers, max_addresses, 0, max_datatypes,
                                   integers, addresses, NULL, datatypes);
}

static int resolve_status(const MPI_Status *status, MPI_Datatype datatype, struct datatype **type)
{
    MPI_TRY(datatype_find(datatype, type));
    if (status == MPI_STATUS_IGNORE)
        return mpi_error(MPI_ERR_ARG, "was given MPI_STATUS_IGNORE as its status");
    return MPI_SUCCESS;
}

int abi_get_count(const MPI_Status *status, MPI_Datatype datatype, struct numbers count)
{
    struct datatype *type;
    MPI_TRY(resolve_status(status, datatype, &type));
    int64_t bytes = status_bytes(status), whole = type->size ? bytes / type->size : 0;
    numbers_set(count, whole * type->size == bytes ? whole : MPI_UNDEFINED, MPI_UNDEFINED);
    return MPI_SUCCESS;
}

int abi_get_elements(const MPI_Status *status, MPI_Datatype datatype, struct numbers count)
{
    struct datatype *type;
    MPI_TRY(resolve_status(status, datatype, &type));
    int64_t elements = datatype_elements_in(type, status_bytes(status));
    numbers_set(count, elements < 0 ? MPI_UNDEFINED : elements, MPI_UNDEFINED);
    return MPI_SUCCESS;
}

int abi_status_set_elements(MPI_Status *status, MPI_Datatype datatype, MPI_Count count)
{
    struct datatype *type;
    MPI_TRY(resolve_status(status, datatype, &type));
    int64_t bytes; /* as in MPICH, the count is of whole types and not of basic elements */
    if (count < 0 || __builtin_mul_overflow(count, type->size, &bytes))
        return mpi_error(MPI_ERR_COUNT, "was given the count %" PRId64, count);
    status_set_bytes(status, bytes);
    return MPI_SUCCESS;
}

int abi_get_address(const void *location, MPI_Aint *address)
{
    *address = (MPI_Aint)location;
    return MPI_SUCCESS;
}

int abi_address(void *location, MPI_Aint *address)
{
    return abi_get_address(location, address);
}

ABI_EXPORT MPI_Aint PMPI_Aint_add(MPI_Aint base, MPI_Aint disp)
{
    return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp);
}
ABI_ALIAS(MPI_Aint_add);

ABI_EXPORT MPI_Aint PMPI_Aint_diff(MPI_Aint addr1, MPI_Aint addr2)
{
    return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2);
}
ABI_ALIAS(MPI_Aint_diff);
