/* How a derived type was made: its constructor's numbers, in the order of the arguments. A type is
 * built from its recipe, and MPI_Type_get_contents gives the recipe back. */
#pragma once

#include "mpi/core/numbers.h"
#include "mpi/datatype/datatype.h"

/* Types are walked by recursion, on a rank's small stack. */
enum { DATATYPE_MOST_DEPTH = 256 };

enum { RECIPE_MOST_PARTS = 8 };

/* Which array of MPI_Type_get_contents a number comes back in. */
enum recipe_array { RECIPE_INTEGERS, RECIPE_ADDRESSES, RECIPE_LARGE_COUNTS };

/* One argument of a constructor: a number, or an array of them. */
struct recipe_part {
    enum recipe_array array;
    int64_t length;
    struct numbers numbers;
};

struct recipe {
    int combiner;
    int part_count;
    unsigned char arrays[RECIPE_MOST_PARTS]; /* enum recipe_array */
    int64_t starts[RECIPE_MOST_PARTS + 1];   /* of each part in `numbers`, and their end */
    int64_t numbers[];
};

/* The caller frees it with g_free, or gives it to datatype_construct. */
struct recipe *recipe_new(int combiner, const struct recipe_part *parts, int part_count);

static inline const int64_t *recipe_part(const struct recipe *recipe, int part)
{
    return recipe->numbers + recipe->starts[part];
}

/* How many of its numbers come back in that array. */
int64_t recipe_length(const struct recipe *recipe, enum recipe_array array);

/* Writes those numbers: ints for RECIPE_INTEGERS, and otherwise 64 bits each. */
void recipe_copy(const struct recipe *recipe, enum recipe_array array, void *out);

/* Checks the numbers. Fails with MPI_ERR_ARG, MPI_ERR_COUNT or MPI_ERR_RANK. */
int recipe_check(const struct recipe *recipe);

/* Whether it is that of MPI_Type_create_f90_real or its kin, whose types count as predefined. */
static inline bool recipe_is_f90(const struct recipe *recipe)
{
    return recipe->combiner >= MPI_COMBINER_F90_REAL &&
           recipe->combiner <= MPI_COMBINER_F90_INTEGER;
}

/* Makes a type, held once, from a recipe and the constructor's types. It takes the recipe, also
 * when it fails: with MPI_ERR_ARG, MPI_ERR_TYPE, or MPI_ERR_COUNT if a size needs over 63 bits. */
int datatype_construct(struct recipe *recipe, const MPI_Datatype *handles, int64_t handle_count,
                       struct datatype **type);
