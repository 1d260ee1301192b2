/* Writes 16 MiB from each rank in one collective call, in interleaved blocks of 1 MiB, and prints
 * the time of that and a sync. */
#include "support/expect.h"

#include <stdlib.h>

enum { BLOCK = 1 << 20, BLOCKS = 16 };

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Datatype blocks;
    MPI_Type_vector(BLOCKS, BLOCK, BLOCK * size, MPI_BYTE, &blocks);
    MPI_Type_commit(&blocks);
    char *data = calloc(BLOCKS, BLOCK);
    MPI_File file;
    EXPECT(!MPI_File_open(MPI_COMM_WORLD, "collective", MPI_MODE_CREATE | MPI_MODE_WRONLY,
                          MPI_INFO_NULL, &file));
    MPI_File_set_view(file, (MPI_Offset)rank * BLOCK, MPI_BYTE, blocks, "native", MPI_INFO_NULL);
    double start = MPI_Wtime();
    EXPECT(!MPI_File_write_all(file, data, BLOCKS * BLOCK, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        printf("time %.9f\n", MPI_Wtime() - start);
    MPI_File_close(&file);
    free(data);
    return MPI_Finalize();
}
