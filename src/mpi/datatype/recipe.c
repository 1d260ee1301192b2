#include "mpi/datatype/recipe.h"

#include <inttypes.h>

struct recipe *recipe_new(int combiner, const struct recipe_part *parts, int part_count)
{
    struct recipe head = {.combiner = combiner, .part_count = part_count};
    for (int part = 0; part < part_count; part++) {
        head.arrays[part] = (unsigned char)parts[part].array;
        head.starts[part + 1] = head.starts[part] + parts[part].length;
    }
    struct recipe *recipe =
        g_malloc(sizeof head + (size_t)head.starts[part_count] * sizeof(int64_t));
    *recipe = head;
    for (int part = 0; part < part_count; part++)
        for (int64_t i = 0; i < parts[part].length; i++)
            recipe->numbers[head.starts[part] + i] = numbers_get(parts[part].numbers, i);
    return recipe;
}

int64_t recipe_length(const struct recipe *recipe, enum recipe_array array)
{
    int64_t length = 0;
    for (int part = 0; part < recipe->part_count; part++)
        if (recipe->arrays[part] == array)
            length += recipe->starts[part + 1] - recipe->starts[part];
    return length;
}

void recipe_copy(const struct recipe *recipe, enum recipe_array array, void *out)
{
    int *narrow = out;
    int64_t *wide = out;
    for (int part = 0; part < recipe->part_count; part++) {
        if (recipe->arrays[part] != array)
            continue;
        for (int64_t i = recipe->starts[part]; i < recipe->starts[part + 1]; i++) {
            if (array == RECIPE_INTEGERS)
                *narrow++ = (int)recipe->numbers[i];
            else
                *wide++ = recipe->numbers[i];
        }
    }
}

static int check_block_lengths(const struct recipe *recipe)
{
    for (int64_t i = recipe->starts[1]; i < recipe->starts[2]; i++)
        if (recipe->numbers[i] < 0)
            return mpi_error(MPI_ERR_COUNT, "was given the negative block length %" PRId64,
                             recipe->numbers[i]);
    return MPI_SUCCESS;
}

static int check_order(int64_t order)
{
    if (order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN)
        return MPI_SUCCESS;
    return mpi_error(MPI_ERR_ARG,
                     "was given the order %" PRId64 ", not MPI_ORDER_C or MPI_ORDER_FORTRAN",
                     order);
}

static int check_subarray(const struct recipe *recipe)
{
    for (int i = 0; i < *recipe_part(recipe, 0); i++) {
        int64_t size = recipe_part(recipe, 1)[i], subsize = recipe_part(recipe, 2)[i];
        int64_t start = recipe_part(recipe, 3)[i];
        if (size < 0 || subsize < 0 || start < 0 || start > size - subsize)
            return mpi_error(MPI_ERR_ARG,
                             "was given a subarray that does not fit in its array\n"
                             "  dimension %d has size %" PRId64 ", subsize %" PRId64
                             " and start %" PRId64,
                             i, size, subsize, start);
    }
    return check_order(*recipe_part(recipe, 4));
}

static const char *distribution_fault(int64_t size, int64_t distribution, int64_t block,
                                      int64_t ranks)
{
    if (size < 0 || ranks <= 0)
        return "has a negative size, or no processes";
    if (distribution == MPI_DISTRIBUTE_NONE)
        return ranks == 1 ? NULL : "is not distributed, but has several processes";
    if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC)
        return "has an unknown distribution";
    if (block == MPI_DISTRIBUTE_DFLT_DARG)
        return NULL;
    if (block <= 0)
        return "has a block size that is not positive";
    if (distribution == MPI_DISTRIBUTE_BLOCK && block * ranks < size)
        return "has blocks too small to cover it";
    return NULL;
}

static int check_darray(const struct recipe *recipe)
{
    int64_t size = *recipe_part(recipe, 0), rank = *recipe_part(recipe, 1), grid = 1;
    if (rank < 0 || rank >= size)
        return mpi_error(size < 0 ? MPI_ERR_ARG : MPI_ERR_RANK,
                         "was given rank %" PRId64 " of %" PRId64 " processes", rank, size);
    for (int i = 0; i < *recipe_part(recipe, 2); i++) {
        int64_t ranks = recipe_part(recipe, 6)[i];
        const char *fault = distribution_fault(recipe_part(recipe, 3)[i], recipe_part(recipe, 4)[i],
                                               recipe_part(recipe, 5)[i], ranks);
        if (fault)
            return mpi_error(MPI_ERR_ARG, "was given an array whose dimension %d %s", i, fault);
        grid = MIN(grid * ranks, size + 1);
    }
    if (grid != size)
        return mpi_error(MPI_ERR_ARG, "was given a grid that does not have %" PRId64 " processes",
                         size);
    return check_order(*recipe_part(recipe, 7));
}

int recipe_check(const struct recipe *recipe)
{
    switch (recipe->combiner) {
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR:
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT:
        return check_block_lengths(recipe);
    case MPI_COMBINER_SUBARRAY:
        return check_subarray(recipe);
    case MPI_COMBINER_DARRAY:
        return check_darray(recipe);
    default:
        return MPI_SUCCESS;
    }
}
