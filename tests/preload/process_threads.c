/* OpenMP and threads under MPI_THREAD_FUNNELED. With an argument, a thread breaks that rule. */
#include "support/expect.h"

#include <pthread.h>

enum { THREADS = 3, TERMS = 100000 };

static int rank, size;
static long total;

static void add_terms(void)
{
#pragma omp for reduction(+ : total)
    for (long i = 0; i < TERMS; i++)
        total += rank;
}

static void *ask_mpi(void *communicate)
{
    int is_main, own;
    MPI_Is_thread_main(&is_main);
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    EXPECT(!is_main && own == rank);
    if (communicate)
        MPI_Barrier(MPI_COMM_WORLD); /* thread */
    return NULL;
}

int main(int argc, char **argv)
{
    int provided, members = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    EXPECT(provided >= MPI_THREAD_FUNNELED);
    for (int turn = 0; turn < 3; turn++) {
#pragma omp parallel num_threads(THREADS)
        add_terms();
        MPI_Barrier(MPI_COMM_WORLD);
    }
#pragma omp parallel num_threads(THREADS) reduction(+ : members)
    {
        members++;
#pragma omp master
        MPI_Barrier(MPI_COMM_WORLD);
        add_terms();
    }
    EXPECT(members == THREADS && total == 4L * TERMS * rank);

    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, ask_mpi, argv[1]) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    pthread_join(thread, NULL);
    return MPI_Finalize();
}
