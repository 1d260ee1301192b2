/* A library for dlopen, with state of its own. */
#include "support/expect.h"

#include <stdlib.h>

static int rank, *on_heap;
static __thread int thread_local_value = 3;

__attribute__((constructor)) static void construct(void)
{
    EXPECT(!on_heap);
    on_heap = calloc(1, sizeof *on_heap);
}

__attribute__((destructor)) static void destruct(void)
{
    printf("%d unloads with %d\n", rank, *on_heap);
}

void plugin_work(void)
{
    int ready;
    MPI_Initialized(&ready);
    if (!ready)
        MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    *on_heap += 10 * rank;
    thread_local_value += rank;
    MPI_Barrier(MPI_COMM_WORLD);
    *on_heap += thread_local_value;
    if (!ready)
        MPI_Finalize();
}
