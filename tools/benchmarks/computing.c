/* A program that mostly computes: each step is a few milliseconds of arithmetic, and an allreduce.
 * Rank 0 prints the processor time that all ranks' steps took, by the kernel's own clock. */
#include <mpi.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 20, ROUNDS = 1000000 };

static double processor_seconds(void)
{
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double value = 1 + rank, own = 0, all;
    for (int step = 0; step < STEPS; step++) {
        double start = processor_seconds();
        for (int i = 0; i < ROUNDS; i++)
            value = value * 0.999999 + 1 / (value + 1);
        own += processor_seconds() - start;
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Reduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("computing ranks=%d time=%f\n", ranks, all);
    MPI_Finalize();
}
