/* A pool of tasks, handed out by an atomic counter on rank 0. A sleep of 0.1 to 2 ms stands for
 * each task's work. Usage: tasks COUNT */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    long count = argc > 1 ? atol(argv[1]) : 1000, one = 1, task, *counter;
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(sizeof *counter, sizeof *counter, MPI_INFO_NULL, MPI_COMM_WORLD, &counter,
                     &window);
    *counter = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    do {
        MPI_Fetch_and_op(&one, &task, MPI_LONG, 0, 0, MPI_SUM, window);
        MPI_Win_flush(0, window);
    } while (task < count && usleep(100 + task * 7919 % 1900) == 0);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    if (rank == 0)
        printf("%ld tasks in %.4f s\n", count, MPI_Wtime());
    return MPI_Finalize();
}
