/* Prints the nanoseconds of local calls on 1,000 doubles: one contiguous pack, the four forms of
 * packing on every second double, and a reduction. */
#include <mpi.h>
#include <stdio.h>

enum { COUNT = 1000, BYTES = COUNT * sizeof(double) };

#define TIME(call) \
    do { \
        int position = 0; \
        MPI_Aint place = 0; \
        double start = MPI_Wtime(); \
        call; \
        printf("%.0f\n", (MPI_Wtime() - start) * 1e9); \
    } while (0)

int main(int argc, char **argv)
{
    static double data[2 * COUNT], packed[COUNT];
    MPI_Datatype column;
    MPI_Init(&argc, &argv);
    MPI_Type_vector(COUNT, 1, 2, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    TIME(MPI_Pack(data, COUNT, MPI_DOUBLE, packed, BYTES, &position, MPI_COMM_WORLD));
    TIME(MPI_Pack(data, 1, column, packed, BYTES, &position, MPI_COMM_WORLD));
    TIME(MPI_Unpack(packed, BYTES, &position, data, 1, column, MPI_COMM_WORLD));
    TIME(MPI_Pack_external("external32", data, 1, column, packed, BYTES, &place));
    TIME(MPI_Unpack_external("external32", packed, BYTES, &place, data, 1, column));
    TIME(MPI_Reduce_local(data, packed, COUNT, MPI_DOUBLE, MPI_SUM));
    MPI_Type_free(&column);
    MPI_Finalize();
    return 0;
}
