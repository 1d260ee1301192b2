/* What all ranks of a large job repeat alike. Rank 0 prints the peak memory, in KiB. */
#include "support/expect.h"

#include <sys/resource.h>

int main(int argc, char **argv)
{
    int rank, size, own, dims[3] = {0}, count;
    MPI_Group world, workers, ends, reordered;
    MPI_Comm created, shuffled, grid;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_excl(world, 2, (int[]){1, size - 2}, &workers);
    MPI_Group_range_incl(world, 2, (int[][3]){{size / 2, size - 1, 1}, {0, 1, 1}}, &ends);
    MPI_Group_union(ends, workers, &reordered);
    MPI_Comm_create(MPI_COMM_WORLD, reordered, &created);
    MPI_Comm_rank(created, &own);
    EXPECT(own == (rank + size / 2) % size);
    MPI_Comm_split(created, 0, rank % 7, &shuffled);
    MPI_Comm_compare(shuffled, MPI_COMM_WORLD, &count);
    EXPECT(count == MPI_SIMILAR);
    MPI_Dims_create(size, 3, dims);
    MPI_Cart_create(shuffled, 3, dims, (int[]){1, 1, 1}, 0, &grid);
    MPI_Comm_size(grid, &count);
    EXPECT(count == size);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (rank == 0)
        printf("%ld\n", usage.ru_maxrss);
    MPI_Finalize();
}
