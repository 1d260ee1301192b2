/* Predefined operations against C's own arithmetic, and user operations in a collective. */
#include "support/expect.h"

#include <complex.h>
#include <stdint.h>

/* An argument makes it -1, which tells signed from unsigned. MPICH 4.0.2 gets that wrong. */
static int probe = 100;

#define CHECK(c_type, type, op, first, second, result) \
    do { \
        c_type in[2] = {first, second}, inout[2] = {second, first}; \
        EXPECT(MPI_Reduce_local(in, inout, 2, type, op) == MPI_SUCCESS); \
        EXPECT(inout[0] == (c_type)(result) && inout[1] == (c_type)(result)); \
    } while (0)

#define ORDERED(c_type, type) \
    CHECK(c_type, type, MPI_SUM, 6, 12, 18); \
    CHECK(c_type, type, MPI_PROD, 6, 12, 72); \
    CHECK(c_type, type, MPI_MAX, (c_type)probe, 12, (c_type)probe > 12 ? probe : 12); \
    CHECK(c_type, type, MPI_MIN, (c_type)probe, 12, (c_type)probe > 12 ? 12 : probe)

#define INTEGER(c_type, type) \
    ORDERED(c_type, type); \
    CHECK(c_type, type, MPI_BAND, 6, 12, 4); \
    CHECK(c_type, type, MPI_BOR, 6, 12, 14); \
    CHECK(c_type, type, MPI_BXOR, 6, 12, 10); \
    CHECK(c_type, type, MPI_LAND, 1, 2, 1); \
    CHECK(c_type, type, MPI_LOR, 0, 2, 1); \
    CHECK(c_type, type, MPI_LXOR, 1, 2, 0)

#define PAIR(value_type, index_type, type) \
    do { \
        struct { \
            value_type value; \
            index_type index; \
        } in[2] = {{-5, 1}, {7, 2}}, most[2] = {{3, 0}, {7, 9}}, least[2] = {{3, 0}, {7, 1}}; \
        MPI_Reduce_local(in, most, 2, type, MPI_MAXLOC); \
        MPI_Reduce_local(in, least, 2, type, MPI_MINLOC); \
        EXPECT(most[0].value == 3 && most[0].index == 0 && most[1].index == 2); \
        EXPECT(least[0].value == -5 && least[0].index == 1 && least[1].index == 1); \
    } while (0)

static void test_short_integers(void)
{
    INTEGER(signed char, MPI_SIGNED_CHAR);
    INTEGER(unsigned char, MPI_UNSIGNED_CHAR);
    INTEGER(short, MPI_SHORT);
    INTEGER(uint16_t, MPI_UINT16_T);
}

static void test_long_integers(void)
{
    INTEGER(int, MPI_INT);
    INTEGER(unsigned, MPI_UNSIGNED);
    INTEGER(long, MPI_LONG);
    INTEGER(uint64_t, MPI_UINT64_T);
}

static void test_reals_and_pairs(void)
{
    ORDERED(float, MPI_FLOAT);
    ORDERED(double, MPI_DOUBLE_PRECISION);
    ORDERED(long double, MPI_LONG_DOUBLE);
    CHECK(float complex, MPI_COMPLEX, MPI_PROD, 1 + 2 * I, 3 + 4 * I, -5 + 10 * I);
    CHECK(double complex, MPI_C_DOUBLE_COMPLEX, MPI_SUM, 1 + 2 * I, 3 + 4 * I, 4 + 6 * I);
    CHECK(_Bool, MPI_C_BOOL, MPI_LXOR, 1, 0, 1);
    PAIR(short, int, MPI_SHORT_INT);
    PAIR(int, int, MPI_2INT);
    PAIR(long, int, MPI_LONG_INT);
    PAIR(float, int, MPI_FLOAT_INT);
    PAIR(double, int, MPI_DOUBLE_INT);
    PAIR(long double, int, MPI_LONG_DOUBLE_INT);
    PAIR(float, float, MPI_2REAL);
    PAIR(double, double, MPI_2DOUBLE_PRECISION);
}

static MPI_Datatype gapped; /* the first and third of three ints: a number, and its digits' scale */

/* Joins decimal digits, which does not commute. It uses a global and calls MPI, as programs do. */
static void join_digits(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int size, (*left)[3] = in, (*right)[3] = inout;
    MPI_Type_size(*type, &size);
    EXPECT(*type == gapped && size == 2 * sizeof(int));
    for (int i = 0; i < *count; i++) {
        right[i][0] += left[i][0] * right[i][2];
        right[i][2] *= left[i][2];
    }
}

static void test_user_operation(void)
{
    int rank, size, wanted = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i <= rank; i++) /* so that the handle differs between ranks */
        MPI_Type_vector(2, 1, 2, MPI_INT, &gapped);
    MPI_Type_commit(&gapped);
    MPI_Op op;
    MPI_Op_create(join_digits, 0, &op);
    int mine[2][3] = {{rank + 1, -1, 10}, {9, -1, 10}}, all[2][3] = {{0, 77, 0}, {0, 77, 0}};
    MPI_Request request;
    MPI_Iallreduce(mine, all, 2, gapped, op, MPI_COMM_WORLD, &request);
    MPI_Op_free(&op);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 1; i <= size; i++)
        wanted = 10 * wanted + i;
    EXPECT(all[0][0] == wanted && all[0][1] == 77 && all[1][0] == all[1][2] - 1);
}

static void test_errors(void)
{
    double in[3] = {0}, inout[3] = {0};
    MPI_Op op = MPI_SUM;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_BAND), MPI_ERR_OP);
    EXPECT_CLASS(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_MAXLOC), MPI_ERR_OP);
    EXPECT_CLASS(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_REPLACE), MPI_ERR_OP);
    EXPECT_CLASS(MPI_Reduce_local(in, inout, 1, MPI_DOUBLE, MPI_OP_NULL), MPI_ERR_OP);
    EXPECT_CLASS(MPI_Reduce_local(in, inout, 1, gapped, MPI_SUM), MPI_ERR_OP);
    EXPECT_CLASS(MPI_Exscan(in, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD), MPI_ERR_BUFFER);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int code = MPI_Bcast(in, rank == 0 ? 1 : 3, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    EXPECT((code == MPI_SUCCESS) == (rank == 0));
    EXPECT_CLASS(MPI_Op_free(&op), MPI_ERR_OP);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc > 1)
        probe = -1;
    test_short_integers();
    test_long_integers();
    test_reals_and_pairs();
    test_user_operation();
    test_errors();
    return MPI_Finalize();
}
