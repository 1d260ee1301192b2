/* Rank 0 takes a large message from any worker and answers that worker. It prints their order,
 * which depends on the network. The argument says how it completes each receive. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LENGTH = 400000, MANY_CALLS = 70000 };

static char data[LENGTH];

static int receive_from_any(const char *way)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    int done = 0, indices[2];
    MPI_Irecv(data, LENGTH, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[1]);
    for (int i = 0; strcmp(way, "late") == 0 && i < MANY_CALLS; i++)
        MPI_Send(data, 0, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    if (strcmp(way, "waitall") == 0)
        MPI_Waitall(2, requests, statuses);
    else if (strcmp(way, "waitany") == 0)
        MPI_Waitany(2, requests, indices, &statuses[1]);
    else if (strcmp(way, "waitsome") == 0)
        MPI_Waitsome(2, requests, &done, indices, &statuses[1]);
    else if (strcmp(way, "test") != 0)
        MPI_Wait(&requests[1], &statuses[1]);
    while (requests[1] != MPI_REQUEST_NULL)
        MPI_Test(&requests[1], &done, &statuses[1]);
    return statuses[1].MPI_SOURCE;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 1; rank == 0 && i < size; i++) {
        int worker = receive_from_any(argv[1]);
        printf("%d ", worker);
        MPI_Send(data, LENGTH, MPI_CHAR, worker, 0, MPI_COMM_WORLD);
    }
    if (rank > 0) {
        usleep(3 * (unsigned)(size - rank));
        MPI_Send(data, LENGTH, MPI_CHAR, 0, rank, MPI_COMM_WORLD);
        MPI_Recv(data, LENGTH, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
