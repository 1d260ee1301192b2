/* Two ranks that never finish, in the way that the argument names. */
#include <mpi.h>
#include <string.h>

static char data[1 << 17];

int main(int argc, char **argv)
{
    int rank, flag = 0;
    MPI_Request requests[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int other = 1 - rank;
    if (strcmp(argv[1], "sends") == 0) {
        MPI_Send(data, sizeof data, MPI_CHAR, other, 3, MPI_COMM_WORLD);
        MPI_Recv(data, sizeof data, MPI_CHAR, other, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(argv[1], "tags") == 0) {
        MPI_Sendrecv(data, 1, MPI_CHAR, other, 3, data + 1, 1, MPI_CHAR, other, 4, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    } else if (strcmp(argv[1], "any") == 0) {
        MPI_Irecv(data, 1, MPI_CHAR, MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(data + 1, 1, MPI_CHAR, other, 4, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitany(2, requests, &flag, MPI_STATUS_IGNORE);
    } else if (strcmp(argv[1], "polls") == 0) {
        while (!flag)
            MPI_Iprobe(other, MPI_ANY_TAG, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    } else if (strcmp(argv[1], "truncated") == 0) {
        MPI_Sendrecv(data, 9, MPI_CHAR, other, 3, data + 9, 4, MPI_CHAR, other, 3, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    } else if (rank == 0) {
        MPI_Isend(data, sizeof data, MPI_CHAR, other, 3, MPI_COMM_WORLD, requests);
    }
    MPI_Finalize();
}
