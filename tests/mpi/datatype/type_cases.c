/* Datatypes at their edges. With "limits", also what is particular to Farside. */
#include "support/expect.h"

#include <limits.h>
#include <string.h>

static void expect_bounds(MPI_Datatype type, MPI_Count size, MPI_Count lower, MPI_Count extent)
{
    MPI_Count got[3];
    MPI_Type_size_c(type, &got[0]);
    MPI_Type_get_extent_c(type, &got[1], &got[2]);
    EXPECT(got[0] == size && got[1] == lower && got[2] == extent);
}

static void test_bounds(void)
{
    MPI_Datatype type, part, huge;
    expect_bounds(MPI_SHORT_INT, 6, 0, 8);
    expect_bounds(MPI_DOUBLE_INT, 12, 0, 16);
    expect_bounds(MPI_LONG_DOUBLE_INT, 20, 0, 32);
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-3, 0, 6},
                           (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &type);
    expect_bounds(type, 4, -3, 9);
    MPI_Type_create_resized(MPI_INT, 0, 5, &part);
    MPI_Type_create_struct(1, (int[]){1}, (MPI_Aint[]){0}, &part, &type);
    expect_bounds(type, 4, 0, 5);
    MPI_Type_create_struct(2, (int[]){1, 0}, (MPI_Aint[]){0, 40},
                           (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE}, &type);
    expect_bounds(type, 1, 0, 1);
    MPI_Type_contiguous(0, MPI_INT, &type);
    expect_bounds(type, 0, 0, 0);
    MPI_Type_create_resized(MPI_INT, 6, -9, &type);
    MPI_Type_contiguous(3, type, &type);
    expect_bounds(type, 12, -12, 9);
    MPI_Type_vector(INT_MAX, 1, 2, MPI_DOUBLE, &huge);
    expect_bounds(huge, 8L * INT_MAX, 0, 16L * INT_MAX - 8);
    int size;
    MPI_Type_size(huge, &size);
    EXPECT(size == MPI_UNDEFINED);
}

static void test_contents(void)
{
    MPI_Datatype inner, outer, types[1];
    int integers[5], counts[3], combiner;
    MPI_Aint addresses[1];
    MPI_Type_create_hvector(3, 2, 40, MPI_INT, &inner);
    MPI_Type_create_subarray_c(1, (MPI_Count[]){9}, (MPI_Count[]){4}, (MPI_Count[]){2}, MPI_ORDER_C,
                               inner, &outer);
    MPI_Type_free(&inner);

    MPI_Count lengths[4], large[3];
    MPI_Type_get_envelope_c(outer, &lengths[0], &lengths[1], &lengths[2], &lengths[3], &combiner);
    EXPECT(combiner == MPI_COMBINER_SUBARRAY);
    EXPECT(memcmp(lengths, (MPI_Count[]){2, 0, 3, 1}, sizeof lengths) == 0);
    MPI_Type_get_contents_c(outer, 2, 0, 3, 1, integers, NULL, large, types);
    EXPECT(integers[0] == 1 && integers[1] == MPI_ORDER_C);
    EXPECT(large[0] == 9 && large[1] == 4 && large[2] == 2);

    inner = types[0];
    MPI_Type_get_envelope(inner, &counts[0], &counts[1], &counts[2], &combiner);
    EXPECT(combiner == MPI_COMBINER_HVECTOR && counts[0] == 2 && counts[1] == 1 && counts[2] == 1);
    MPI_Type_get_contents(inner, 2, 1, 1, integers, addresses, types);
    EXPECT(integers[0] == 3 && integers[1] == 2 && addresses[0] == 40 && types[0] == MPI_INT);
    MPI_Type_free(&inner);
    MPI_Type_free(&outer);
}

static void test_counts_in_a_status(void)
{
    MPI_Status status;
    MPI_Datatype mixed;
    int count;
    MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){0, 8},
                           (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &mixed);
    MPI_Type_commit(&mixed);
    MPI_Status_set_elements(&status, mixed, 2);
    MPI_Get_count(&status, MPI_BYTE, &count);
    EXPECT(count == 32);
    MPI_Status_set_elements(&status, MPI_INT, 5);
    MPI_Get_count(&status, mixed, &count);
    EXPECT(count == MPI_UNDEFINED);
    MPI_Get_elements(&status, mixed, &count);
    EXPECT(count == 4);
}

static void test_fortran_kinds(void)
{
    MPI_Datatype first, again;
    MPI_Type_create_f90_real(7, MPI_UNDEFINED, &first);
    MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again);
    EXPECT(first == again);
    expect_bounds(first, 8, 0, 8);
    MPI_Type_create_f90_integer(4, &first);
    expect_bounds(first, 2, 0, 2);
    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &first);
    expect_bounds(first, 16, 0, 16);
}

static int low = 1, high = 2;

/* Two globals of a rank that is swapped out while its message is read. */
static void test_bottom(void)
{
    int rank, got[2];
    MPI_Aint addresses[2];
    MPI_Datatype both;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    low += 10 * rank;
    high += 10 * rank;
    MPI_Get_address(&high, &addresses[0]);
    MPI_Get_address(&low, &addresses[1]);
    EXPECT(MPI_Aint_add(addresses[0], MPI_Aint_diff(addresses[1], addresses[0])) == addresses[1]);
    MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &both);
    MPI_Type_commit(&both);
    if (rank == 1)
        MPI_Ssend(MPI_BOTTOM, 1, both, 0, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Recv(got, 2, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        EXPECT(got[0] == 12 && got[1] == 11);
    }
}

static void test_errors(void)
{
    MPI_Datatype type = MPI_INT;
    int values[4] = {0};
    EXPECT_CLASS(MPI_Type_free(&type), MPI_ERR_TYPE);
    EXPECT_CLASS(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT);
    EXPECT_CLASS(MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &type), MPI_ERR_TYPE);
    EXPECT_CLASS(MPI_Type_vector(1, -1, 1, MPI_INT, &type), MPI_ERR_COUNT);
    MPI_Type_contiguous(2, MPI_INT, &type);
    EXPECT_CLASS(MPI_Send(values, 1, type, 0, 0, MPI_COMM_WORLD), MPI_ERR_TYPE);
    EXPECT_CLASS(MPI_Send(NULL, 1, MPI_INT, 0, 0, MPI_COMM_WORLD), MPI_ERR_BUFFER);
}

/* The bytes are the standard's: a long has 32 bits, and a long double is an IEEE quadruple. */
static void test_external32(void)
{
    struct {
        long double real;
        long integer;
    } value = {-2.5L, -2}, back = {0};
    const unsigned char wanted[20] = {0xc0, 0x00, 0x40, [16] = 0xff, 0xff, 0xff, 0xfe};
    unsigned char bytes[20];
    MPI_Datatype type;
    MPI_Aint size;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, sizeof value.real},
                           (MPI_Datatype[]){MPI_LONG_DOUBLE, MPI_LONG}, &type);
    MPI_Type_commit(&type);
    MPI_Pack_external_size("external32", 1, type, &size);
    EXPECT(size == sizeof bytes);
    MPI_Pack_external("external32", &value, 1, type, bytes, size, &(MPI_Aint){0});
    EXPECT(memcmp(bytes, wanted, sizeof bytes) == 0);
    MPI_Unpack_external("external32", bytes, size, &(MPI_Aint){0}, &back, 1, type);
    EXPECT(back.real == value.real && back.integer == value.integer);
}

static void test_limits(void)
{
    MPI_Datatype type = MPI_CHAR, next;
    for (int depth = 0; depth < 256; depth++) {
        EXPECT(MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){2, 0},
                                      (MPI_Datatype[]){type, MPI_CHAR}, &next) == MPI_SUCCESS);
        type = next;
    }
    EXPECT_CLASS(MPI_Type_dup(type, &next), MPI_ERR_TYPE);
    char spread[513] = {[512] = 'a', [0] = 'z'}, packed[257];
    MPI_Type_commit(&type);
    MPI_Pack(spread, 1, type, packed, sizeof packed, &(int){0}, MPI_COMM_WORLD);
    EXPECT(packed[0] == 'a' && packed[256] == 'z');

    MPI_Type_contiguous_c(1L << 40, MPI_INT, &type);
    EXPECT_CLASS(MPI_Type_contiguous(1 << 21, type, &next), MPI_ERR_COUNT);
    EXPECT_CLASS(MPI_Type_create_hvector(3, 1, LONG_MAX / 2, MPI_INT, &next), MPI_ERR_COUNT);
    EXPECT_CLASS(MPI_Unpack(packed, 3, &(int){0}, spread, 1, MPI_INT, MPI_COMM_WORLD),
                 MPI_ERR_TRUNCATE);
    EXPECT_CLASS(MPI_Type_create_subarray(1, (int[]){4}, (int[]){3}, (int[]){2}, MPI_ORDER_C,
                                          MPI_INT, &type),
                 MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Pack(spread, 3, MPI_INT, packed, 8, &(int){0}, MPI_COMM_WORLD), MPI_ERR_ARG);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    test_bounds();
    test_contents();
    test_counts_in_a_status();
    test_fortran_kinds();
    test_bottom();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    test_errors();
    if (argc > 1 && strcmp(argv[1], "limits") == 0) {
        test_external32();
        test_limits();
    }
    return MPI_Finalize();
}
