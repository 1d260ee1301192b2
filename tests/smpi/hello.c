/* Prints where it runs and its arguments, and sends 1 MB from rank 0 to rank 1. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static char message[1000000];
static int arrivals;

int main(int argc, char **argv)
{
    char host[MPI_MAX_PROCESSOR_NAME];
    int rank, size, length;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_processor_name(host, &length);
    printf("%d %s %d", rank, host, ++arrivals);
    for (int i = 1; i < argc; i++)
        printf(" [%s]", argv[i]);
    putchar('\n');
    if (rank == 0 && size > 1)
        MPI_Send(message, sizeof message, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    if (rank == 1)
        MPI_Recv(message, sizeof message, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return rank == 1 && getenv("FAIL") ? 5 : 0;
}
