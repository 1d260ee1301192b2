/* Prints the time of a ping-pong between the first and last rank, and of a ring, for three sizes.
 * It is built for Farside and for SMPI alike. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 10, LARGEST = 4 << 20 };

static int rank, size;

static void ping_pong(char *buffer, int bytes)
{
    int peer = size - 1 - rank;
    if (rank == 0)
        MPI_Send(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
    if (rank == 0 || peer == 0)
        MPI_Recv(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (peer == 0)
        MPI_Send(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
}

static void ring(char *buffer, int bytes)
{
    MPI_Sendrecv(buffer, bytes, MPI_BYTE, (rank + 1) % size, 1, buffer + LARGEST, bytes, MPI_BYTE,
                 (rank + size - 1) % size, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void measure(const char *name, void (*pattern)(char *, int), char *buffer, int bytes)
{
    /* Libraries leave a barrier at different times, so two untimed rounds line the ranks up. */
    MPI_Barrier(MPI_COMM_WORLD);
    pattern(buffer, bytes);
    pattern(buffer, bytes);
    double start = MPI_Wtime();
    for (int round = 0; round < ROUNDS; round++)
        pattern(buffer, bytes);
    if (rank == 0)
        printf("%s-%d %.12f\n", name, bytes, MPI_Wtime() - start);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char *buffer = calloc(2, LARGEST);
    for (int bytes = 64 << 10; bytes <= LARGEST; bytes *= 8) {
        measure("ping-pong", ping_pong, buffer, bytes);
        measure("ring", ring, buffer, bytes);
    }
    free(buffer);
    MPI_Finalize();
    return 0;
}
