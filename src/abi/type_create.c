/* The datatype constructors. Each hands its arguments down as a recipe. */
#include "abi/abi.h"
#include "mpi/datatype/recipe.h"
#include "mpi/object/object.h"

#include <inttypes.h>

/* The role of an argument decides where MPI_Type_get_contents returns it. In a _c form, counts and
 * addresses both come back as large counts. */
#define INTEGER RECIPE_INTEGERS
#define COUNT (process_current()->in_large_form ? RECIPE_LARGE_COUNTS : RECIPE_INTEGERS)
#define ADDRESS (process_current()->in_large_form ? RECIPE_LARGE_COUNTS : RECIPE_ADDRESSES)

#define ONE(role, value) ((struct recipe_part){role, 1, NUMBERS(&(value))})
#define MANY(role, length, numbers) ((struct recipe_part){role, length, numbers})
#define PARTS(...) \
    (const struct recipe_part[]){__VA_ARGS__}, \
        (int)(sizeof((const struct recipe_part[]){__VA_ARGS__}) / sizeof(struct recipe_part))

static int check_count(int64_t count)
{
    if (count < 0)
        return mpi_error(MPI_ERR_COUNT, "was given the negative count %" PRId64, count);
    return MPI_SUCCESS;
}

static int check_dimensions(int ndims)
{
    if (ndims < 0)
        return mpi_error(MPI_ERR_DIMS, "was given %d dimensions", ndims);
    return MPI_SUCCESS;
}

static int create_from(int combiner, const struct recipe_part *parts, int part_count,
                       const MPI_Datatype *types, int64_t type_count, MPI_Datatype *newtype)
{
    bool missing = type_count > 0 && !types;
    for (int i = 0; i < part_count; i++)
        missing |= parts[i].length > 0 && !parts[i].numbers.at;
    if (missing)
        return mpi_error(MPI_ERR_ARG, "was given a null pointer as an array");
    struct datatype *type;
    MPI_TRY(datatype_construct(recipe_new(combiner, parts, part_count), types, type_count, &type));
    *newtype = datatype_publish(type);
    datatype_release(type);
    return MPI_SUCCESS;
}

static int create(int combiner, const struct recipe_part *parts, int part_count,
                  MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return create_from(combiner, parts, part_count, &oldtype, 1, newtype);
}

int abi_type_contiguous(MPI_Count count, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    MPI_TRY(check_count(count));
    return create(MPI_COMBINER_CONTIGUOUS, PARTS(ONE(COUNT, count)), oldtype, newtype);
}

int abi_type_vector(MPI_Count count, MPI_Count blocklength, MPI_Count stride, MPI_Datatype oldtype,
                    MPI_Datatype *newtype)
{
    MPI_TRY(check_count(count));
    return create(MPI_COMBINER_VECTOR,
                  PARTS(ONE(COUNT, count), ONE(COUNT, blocklength), ONE(COUNT, stride)), oldtype,
                  newtype);
}

int abi_type_create_hvector(MPI_Count count, MPI_Count blocklength, MPI_Count stride,
                            MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    MPI_TRY(check_count(count));
    return create(MPI_COMBINER_HVECTOR,
                  PARTS(ONE(COUNT, count), ONE(COUNT, blocklength), ONE(ADDRESS, stride)), oldtype,
                  newtype);
}

int abi_type_indexed(MPI_Count count, struct numbers blocklengths, struct numbers displacements,
                     MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    MPI_TRY(check_count(count));
    return create(MPI_COMBINER_INDEXED,
                  PARTS(ONE(COUNT, count), MANY(COUNT, count, blocklengths),
                        MANY(COUNT, count, displacements)),
                  oldtype, newtype);
}

int abi_type_create_hindexed(MPI_Count count, struct numbers blocklengths,
                             struct numbers displacements, MPI_Datatype oldtype,
                             MPI_Datatype *newtype)
{
    MPI_TRY(check_count(count));
    return create(MPI_COMBINER_HINDEXED,
                  PARTS(ONE(COUNT, count), MANY(COUNT, count, blocklengths),
                        MANY(ADDRESS, count, displacements)),
                  oldtype, newtype);
}

int abi_type_create_indexed_block(MPI_Count count, MPI_Count blocklength,
                                  struct numbers displacements, MPI_Datatype oldtype,
                                  MPI_Datatype *newtype)
{
    MPI_TRY(check_count(count));
    return create(
        MPI_COMBINER_INDEXED_BLOCK,
        PARTS(ONE(COUNT, count), ONE(COUNT, blocklength), MANY(COUNT, count, displacements)),
        oldtype, newtype);
}

int abi_type_create_hindexed_block(MPI_Count count, MPI_Count blocklength,
                                   struct numbers displacements, MPI_Datatype oldtype,
                                   MPI_Datatype *newtype)
{
    MPI_TRY(check_count(count));
    return create(
        MPI_COMBINER_HINDEXED_BLOCK,
        PARTS(ONE(COUNT, count), ONE(COUNT, blocklength), MANY(ADDRESS, count, displacements)),
        oldtype, newtype);
}

int abi_type_create_struct(MPI_Count count, struct numbers blocklengths,
                           struct numbers displacements, const MPI_Datatype *types,
                           MPI_Datatype *newtype)
{
    MPI_TRY(check_count(count));
    return create_from(MPI_COMBINER_STRUCT,
                       PARTS(ONE(COUNT, count), MANY(COUNT, count, blocklengths),
                             MANY(ADDRESS, count, displacements)),
                       types, count, newtype);
}

int abi_type_create_subarray(int ndims, struct numbers sizes, struct numbers subsizes,
                             struct numbers starts, int order, MPI_Datatype oldtype,
                             MPI_Datatype *newtype)
{
    MPI_TRY(check_dimensions(ndims));
    return create(MPI_COMBINER_SUBARRAY,
                  PARTS(ONE(INTEGER, ndims), MANY(COUNT, ndims, sizes),
                        MANY(COUNT, ndims, subsizes), MANY(COUNT, ndims, starts),
                        ONE(INTEGER, order)),
                  oldtype, newtype);
}

int abi_type_create_darray(int size, int rank, int ndims, struct numbers gsizes,
                           const int *distribs, const int *dargs, const int *psizes, int order,
                           MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    MPI_TRY(check_dimensions(ndims));
    return create(MPI_COMBINER_DARRAY,
                  PARTS(ONE(INTEGER, size), ONE(INTEGER, rank), ONE(INTEGER, ndims),
                        MANY(COUNT, ndims, gsizes), MANY(INTEGER, ndims, NUMBERS(distribs)),
                        MANY(INTEGER, ndims, NUMBERS(dargs)), MANY(INTEGER, ndims, NUMBERS(psizes)),
                        ONE(INTEGER, order)),
                  oldtype, newtype);
}

int abi_type_create_resized(MPI_Datatype oldtype, MPI_Count lb, MPI_Count extent,
                            MPI_Datatype *newtype)
{
    return create(MPI_COMBINER_RESIZED, PARTS(ONE(ADDRESS, lb), ONE(ADDRESS, extent)), oldtype,
                  newtype);
}

int abi_type_struct(int count, int *blocklengths, MPI_Aint *displacements, MPI_Datatype *types,
                    MPI_Datatype *newtype)
{
    return abi_type_create_struct(count, NUMBERS(blocklengths), NUMBERS(displacements), types,
                                  newtype);
}

static void free_type(MPI_Datatype *handle)
{
    struct datatype *type = datatype_of(*handle);
    object_free_handle(*handle);
    datatype_release(type);
    *handle = MPI_DATATYPE_NULL;
}

int abi_type_dup(MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    MPI_TRY(create(MPI_COMBINER_DUP, NULL, 0, oldtype, newtype));
    int code = object_copy_attributes(*newtype, oldtype);
    if (code != MPI_SUCCESS) {
        object_delete_attributes(*newtype); /* the first error is the one to report */
        free_type(newtype);
    }
    return code;
}

int abi_type_commit(MPI_Datatype *datatype)
{
    struct datatype *type;
    MPI_TRY(datatype_find(*datatype, &type));
    type->committed = true;
    return MPI_SUCCESS;
}

int abi_type_free(MPI_Datatype *datatype)
{
    struct datatype *type;
    MPI_TRY(datatype_find(*datatype, &type));
    if (!datatype_is_derived(type))
        return mpi_error(MPI_ERR_TYPE, "cannot free a predefined datatype");
    MPI_TRY(object_delete_attributes(*datatype));
    free_type(datatype);
    return MPI_SUCCESS;
}

/* The same arguments must give the same handle. */
static int create_f90(int combiner, const struct recipe_part *parts, int part_count,
                      MPI_Datatype base, MPI_Datatype *newtype)
{
    if (base == MPI_DATATYPE_NULL)
        return mpi_error(MPI_ERR_OTHER, "finds no Fortran type with that precision and range");
    const struct process *process = process_current();
    for (int i = 0; i < process->handle_count; i++) {
        const struct datatype *type = handle_lookup(HANDLE_DATATYPE, process->handles[i].handle);
        bool same = type && type->recipe->combiner == combiner;
        for (int part = 0; same && part < part_count; part++)
            same = *recipe_part(type->recipe, part) == numbers_get(parts[part].numbers, 0);
        if (same) {
            *newtype = process->handles[i].handle;
            return MPI_SUCCESS;
        }
    }
    return create(combiner, parts, part_count, base, newtype);
}

/* gfortran's kinds, with their decimal precision and range. MPI_UNDEFINED is below them all. */
static MPI_Datatype real_kind(int precision, int range, bool is_complex)
{
    static const struct {
        int precision, range;
        MPI_Datatype types[2];
    } kinds[] = {
        {6, 37, {MPI_REAL, MPI_COMPLEX}},
        {15, 307, {MPI_DOUBLE_PRECISION, MPI_DOUBLE_COMPLEX}},
        {__LDBL_DIG__, 4931, {MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX}},
        {33, 4931, {MPI_REAL16, MPI_COMPLEX32}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (precision <= kinds[i].precision && range <= kinds[i].range)
            return kinds[i].types[is_complex];
    return MPI_DATATYPE_NULL;
}

int abi_type_create_f90_real(int p, int r, MPI_Datatype *newtype)
{
    return create_f90(MPI_COMBINER_F90_REAL, PARTS(ONE(INTEGER, p), ONE(INTEGER, r)),
                      real_kind(p, r, false), newtype);
}

int abi_type_create_f90_complex(int p, int r, MPI_Datatype *newtype)
{
    return create_f90(MPI_COMBINER_F90_COMPLEX, PARTS(ONE(INTEGER, p), ONE(INTEGER, r)),
                      real_kind(p, r, true), newtype);
}

int abi_type_create_f90_integer(int r, MPI_Datatype *newtype)
{
    MPI_Datatype base = r <= 2    ? MPI_INTEGER1
                        : r <= 4  ? MPI_INTEGER2
                        : r <= 9  ? MPI_INTEGER4
                        : r <= 18 ? MPI_INTEGER8
                                  : MPI_DATATYPE_NULL;
    return create_f90(MPI_COMBINER_F90_INTEGER, PARTS(ONE(INTEGER, r)), base, newtype);
}
