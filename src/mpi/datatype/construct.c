/* Making a derived type from its recipe. Bounds follow MPICH: they are those of the parts, and a
 * structure of several types has its extent rounded up to their alignment. */
#include "mpi/datatype/predefined.h"
#include "mpi/datatype/recipe.h"
#include "mpi/datatype/shape.h"

static struct shape vector_shape(struct shaper *shaper, const struct recipe *recipe,
                                 const struct datatype *old, int64_t unit)
{
    struct shape block = shape_repeat(shaper, shape_of(old), *recipe_part(recipe, 1), old->extent);
    return shape_repeat(shaper, block, *recipe_part(recipe, 0),
                        shaper_multiply(shaper, *recipe_part(recipe, 2), unit));
}

static struct shape indexed_shape(struct shaper *shaper, const struct recipe *recipe,
                                  const struct datatype *old, int64_t unit)
{
    bool one_length = recipe->starts[2] - recipe->starts[1] == 1;
    struct shape_list list = {.shaper = shaper};
    for (int64_t i = 0; i < *recipe_part(recipe, 0); i++)
        shape_list_add(&list, shaper_multiply(shaper, recipe_part(recipe, 2)[i], unit),
                       shape_of(old), recipe_part(recipe, 1)[one_length ? 0 : i], old->extent);
    return shape_list_finish(&list);
}

static bool is_marker(const struct datatype *type, MPI_Datatype marker)
{
    return type == &predefined_at(marker)->type;
}

static struct shape struct_shape(struct shaper *shaper, const struct datatype *type)
{
    struct shape_list list = {.shaper = shaper};
    int64_t lower = INT64_MAX, upper = INT64_MIN;
    bool mixed = false;
    for (int64_t i = 0; i < type->member_count; i++) {
        const struct datatype *member = type->members[i].type;
        int64_t offset = recipe_part(type->recipe, 2)[i];
        mixed |= member != type->members[0].type;
        if (is_marker(member, MPI_LB))
            lower = MIN(lower, offset);
        else if (is_marker(member, MPI_UB))
            upper = MAX(upper, offset);
        else
            shape_list_add(&list, offset, shape_of(member), recipe_part(type->recipe, 1)[i],
                           member->extent);
    }
    struct shape shape = shape_list_finish(&list);
    int64_t excess = shaper_add(shaper, shape.upper, -shape.lower) % type->alignment;
    if (mixed && excess)
        shape.upper = shaper_add(shaper, shape.upper, type->alignment - excess);
    shape.lower = lower == INT64_MAX ? shape.lower : lower;
    shape.upper = upper == INT64_MIN ? shape.upper : upper;
    return shape;
}

static struct shape subarray_shape(struct shaper *shaper, const struct recipe *recipe,
                                   const struct datatype *old)
{
    struct shape shape = shape_of(old);
    int64_t dimensions = *recipe_part(recipe, 0), stride = old->extent, offset = 0;
    for (int64_t step = 0; step < dimensions; step++) {
        int64_t i = *recipe_part(recipe, 4) == MPI_ORDER_C ? dimensions - 1 - step : step;
        shape = shape_repeat(shaper, shape, recipe_part(recipe, 2)[i], stride);
        offset =
            shaper_add(shaper, offset, shaper_multiply(shaper, recipe_part(recipe, 3)[i], stride));
        stride = shaper_multiply(shaper, stride, recipe_part(recipe, 1)[i]);
    }
    return (struct shape){shape_shift(shaper, shape, offset).layout, 0, stride};
}

/* One dimension of a distributed array. Every distribution deals out blocks in turn. */
struct deal {
    int64_t size, block, ranks, coordinate;
};

static struct deal deal_of(const struct recipe *recipe, int64_t i, int64_t coordinate)
{
    struct deal deal = {recipe_part(recipe, 3)[i], recipe_part(recipe, 5)[i],
                        recipe_part(recipe, 6)[i], coordinate};
    int64_t distribution = recipe_part(recipe, 4)[i];
    if (distribution == MPI_DISTRIBUTE_CYCLIC && deal.block == MPI_DISTRIBUTE_DFLT_DARG)
        deal.block = 1;
    else if (distribution == MPI_DISTRIBUTE_NONE || deal.block == MPI_DISTRIBUTE_DFLT_DARG)
        deal.block = MAX(deal.size - 1, 0) / deal.ranks + 1;
    return deal;
}

static struct shape dealt_shape(struct shaper *shaper, struct shape row, int64_t stride,
                                struct deal deal)
{
    int64_t blocks = deal.size / deal.block; /* whole ones; a shorter one may follow */
    int64_t mine = blocks / deal.ranks + (deal.coordinate < blocks % deal.ranks);
    int64_t block_bytes = shaper_multiply(shaper, MIN(deal.block, deal.size), stride);
    struct shape_list list = {.shaper = shaper};
    if (mine > 0)
        shape_list_add(&list, shaper_multiply(shaper, deal.coordinate, block_bytes),
                       shape_repeat(shaper, row, deal.block, stride), mine,
                       mine > 1 ? shaper_multiply(shaper, deal.ranks, block_bytes) : 0);
    if (deal.coordinate == blocks % deal.ranks)
        shape_list_add(&list, shaper_multiply(shaper, blocks, block_bytes), row,
                       deal.size % deal.block, stride);
    return shape_list_finish(&list);
}

static struct shape darray_shape(struct shaper *shaper, const struct recipe *recipe,
                                 const struct datatype *old)
{
    bool row_major = *recipe_part(recipe, 7) == MPI_ORDER_C;
    int64_t dimensions = *recipe_part(recipe, 2), stride = old->extent;
    /* The grid of processes is row-major in either order: this is its stride in dimension i. */
    int64_t ranks_after = row_major ? 1 : *recipe_part(recipe, 0);
    struct shape shape = shape_of(old);
    for (int64_t step = 0; step < dimensions; step++) {
        int64_t i = row_major ? dimensions - 1 - step : step, ranks = recipe_part(recipe, 6)[i];
        ranks_after /= row_major ? 1 : ranks;
        struct deal deal = deal_of(recipe, i, *recipe_part(recipe, 1) / ranks_after % ranks);
        ranks_after *= row_major ? ranks : 1;
        shape = dealt_shape(shaper, shape, stride, deal);
        stride = shaper_multiply(shaper, stride, deal.size);
    }
    return (struct shape){shape.layout, 0, stride};
}

static struct shape shape_from_recipe(struct shaper *shaper, const struct datatype *type)
{
    const struct recipe *recipe = type->recipe;
    if (recipe->combiner == MPI_COMBINER_STRUCT)
        return struct_shape(shaper, type);
    const struct datatype *old = type->members[0].type;
    switch (recipe->combiner) {
    case MPI_COMBINER_CONTIGUOUS:
        return shape_repeat(shaper, shape_of(old), *recipe_part(recipe, 0), old->extent);
    case MPI_COMBINER_VECTOR:
        return vector_shape(shaper, recipe, old, old->extent);
    case MPI_COMBINER_HVECTOR:
        return vector_shape(shaper, recipe, old, 1);
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
        return indexed_shape(shaper, recipe, old, old->extent);
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_HINDEXED_BLOCK:
        return indexed_shape(shaper, recipe, old, 1);
    case MPI_COMBINER_SUBARRAY:
        return subarray_shape(shaper, recipe, old);
    case MPI_COMBINER_DARRAY:
        return darray_shape(shaper, recipe, old);
    case MPI_COMBINER_RESIZED:
        return (struct shape){old->layout, *recipe_part(recipe, 0),
                              shaper_add(shaper, *recipe_part(recipe, 0), *recipe_part(recipe, 1))};
    default:
        return shape_of(old);
    }
}

static void derive_signature(struct datatype *type)
{
    bool first = true;
    type->element = type->member_count == 1 ? type->members[0].type->element : MPI_DATATYPE_NULL;
    for (int64_t i = 0; i < type->member_count; i++) {
        struct datatype_member *member = &type->members[i];
        const struct datatype *old = member->type;
        if (type->recipe->combiner == MPI_COMBINER_STRUCT)
            member->count = recipe_part(type->recipe, 1)[i];
        else
            member->count = old->size ? type->size / old->size : 0;
        if (member->count == 0 || old->size == 0)
            continue;
        type->basic_count += member->count * old->basic_count;
        type->external_size += member->count * old->external_size;
        type->element = first || type->element == old->element ? old->element : MPI_DATATYPE_NULL;
        first = false;
    }
}

/* Fills in a type that has its recipe and its members. Returns false if a number overflows. */
static bool build(struct datatype *type)
{
    type->alignment = 1;
    for (int64_t i = 0; i < type->member_count; i++) {
        if (type->recipe->combiner != MPI_COMBINER_STRUCT || recipe_part(type->recipe, 1)[i] > 0)
            type->alignment = MAX(type->alignment, type->members[i].type->alignment);
        type->depth = MAX(type->depth, type->members[i].type->depth);
    }
    type->depth += !recipe_is_f90(type->recipe);
    struct shaper shaper = {0};
    struct shape shape = shape_from_recipe(&shaper, type);
    type->layouts = shaper.memory;
    type->layout = shape.layout ? shape.layout : &layout_empty;
    type->size = type->layout->size;
    type->true_bounds = type->layout->bounds;
    type->lower_bound = shape.lower;
    type->extent = shaper_add(&shaper, shape.upper, -shape.lower);
    type->dense =
        type->layout->kind == LAYOUT_RUN && (type->extent == type->size || type->size == 0);
    if (!shaper.overflowed)
        derive_signature(type);
    return !shaper.overflowed;
}

static struct datatype *new_type(struct recipe *recipe, int64_t member_capacity)
{
    struct datatype *type = g_new0(struct datatype, 1);
    type->references = 1;
    type->recipe = recipe;
    type->members = g_new0(struct datatype_member, (size_t)member_capacity);
    return type;
}

static int construct(struct datatype *type, const MPI_Datatype *handles, int64_t handle_count)
{
    MPI_TRY(recipe_check(type->recipe));
    for (int64_t i = 0; i < handle_count; i++) {
        struct datatype *old;
        MPI_TRY(datatype_find(handles[i], &old));
        if (old->depth == DATATYPE_MOST_DEPTH)
            return mpi_error(MPI_ERR_TYPE, "would nest datatypes more than %d deep, the limit",
                             DATATYPE_MOST_DEPTH);
        type->members[type->member_count++].type = datatype_hold(old);
    }
    if (!build(type))
        return mpi_error(MPI_ERR_COUNT, "would make a datatype of over 2^63 bytes");
    type->committed = recipe_is_f90(type->recipe) || (type->recipe->combiner == MPI_COMBINER_DUP &&
                                                      type->members[0].type->committed);
    return MPI_SUCCESS;
}

int datatype_construct(struct recipe *recipe, const MPI_Datatype *handles, int64_t handle_count,
                       struct datatype **type)
{
    *type = new_type(recipe, handle_count);
    int code = construct(*type, handles, handle_count);
    if (code != MPI_SUCCESS)
        datatype_release(g_steal_pointer(type));
    return code;
}

/* The predefined type of the size that `handle` has in "external32". */
static MPI_Datatype narrowed(MPI_Datatype handle)
{
    switch (handle) {
    case MPI_LONG:
        return MPI_INT32_T;
    case MPI_UNSIGNED_LONG:
        return MPI_UINT32_T;
    case MPI_WCHAR:
        return MPI_UINT16_T;
    default:
        return MPI_2INT; /* for MPI_LONG_INT */
    }
}

struct datatype *datatype_in_external32(struct datatype *type)
{
    if (type->external_size == type->size)
        return datatype_hold(type);
    if (type->predefined)
        return &predefined_at(narrowed(type->element))->type;
    const struct recipe *recipe = type->recipe;
    size_t bytes = sizeof *recipe + (size_t)recipe->starts[recipe->part_count] * sizeof(int64_t);
    struct datatype *external = new_type(g_memdup2(recipe, bytes), type->member_count);
    for (int64_t i = 0; i < type->member_count; i++)
        external->members[external->member_count++].type =
            datatype_in_external32(type->members[i].type);
    build(external); /* its numbers are no larger than the original's */
    external->committed = true;
    return external;
}
