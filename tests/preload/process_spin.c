/* Rank 0 waits for a flag in shared memory with no MPI call. Rank 1 sets it after 1 ms, unless the
 * argument is "never". */
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void wait_for(const volatile int *flag, const char *how)
{
    volatile long turns = 0;
    if (strcmp(how, "counting") == 0)
        while (!*flag)
            turns++;
    if (strcmp(how, "yielding") == 0)
        while (!*flag)
            sched_yield();
    while (!*flag) /* spin */
        continue;
}

int main(int argc, char **argv)
{
    int rank, unit, *flag;
    MPI_Aint size;
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate_shared(sizeof *flag, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &flag, &window);
    *flag = 0;
    MPI_Win_shared_query(window, 0, &size, &unit, &flag);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    if (rank == 0) {
        wait_for(flag, argv[1]);
        printf("%.9f\n", MPI_Wtime() - start);
    } else if (strcmp(argv[1], "never") != 0) {
        usleep(1000);
        *(volatile int *)flag = 1;
    }
    MPI_Win_free(&window);
    return MPI_Finalize();
}
