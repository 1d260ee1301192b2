/* Prints, for each rank, the lowest rank of its part, or "-" if it has none, or "!" for an error.
 * Usage: split_parts TYPE [KEY VALUE [VALUE_ON_RANK_0]] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, size, found, lowest = -1, all[256];
    char resource[64] = "";
    MPI_Comm part;
    MPI_Info info;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Info_create(&info);
    if (argc > 3)
        MPI_Info_set(info, argv[2], argc > 4 && rank == 0 ? argv[4] : argv[3]);
    if (MPI_Comm_split_type(MPI_COMM_WORLD, atoi(argv[1]), 0, info, &part) != MPI_SUCCESS)
        lowest = -2;
    else if (part != MPI_COMM_NULL)
        MPI_Allreduce(&rank, &lowest, 1, MPI_INT, MPI_MIN, part);
    MPI_Gather(&lowest, 1, MPI_INT, all, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (argc == 2)
        MPI_Info_get(info, "mpi_hw_resource_type", sizeof resource - 1, resource, &found);
    for (int i = 0; rank == 0 && i < size; i++)
        printf(all[i] == -2 ? "! " : all[i] == -1 ? "- " : "%d ", all[i]);
    if (rank == 0)
        puts(resource);
    MPI_Info_free(&info);
    return MPI_Finalize();
}
