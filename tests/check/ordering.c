/* Rank 0 puts into rank 2's window, then rank 1 does, with one kind of synchronisation between.
 * Rank 1 is so late that, by the clock, the two never meet. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

static int rank, word, other;
static MPI_Win window;

static void put_on(int who)
{
    if (rank == who) {
        MPI_Put(&word, 1, MPI_INT, 2, 0, 1, MPI_INT, window);
        MPI_Win_flush(2, window);
    }
}

static void message_back(int synchronous)
{
    if (rank == 0)
        MPI_Recv(&other, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        (synchronous ? MPI_Ssend : MPI_Send)(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

static void alltoallv_from(int source)
{
    int sent[3] = {0, rank == source, 0}, received[3] = {0}, at[3] = {0};
    received[source] = rank == 1;
    MPI_Alltoallv(&word, sent, at, MPI_INT, &other, received, at, MPI_INT, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int *cell;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &window);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    put_on(0);
    sleep(rank == 1);
    if (strstr(argv[1], "send"))
        message_back(strcmp(argv[1], "ssend") == 0);
    if (strstr(argv[1], "alltoallv"))
        alltoallv_from(strcmp(argv[1], "alltoallv_from_0") == 0 ? 0 : 2);
    if (strstr(argv[1], "ibarrier"))
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
    sleep(1);
    if (strcmp(argv[1], "ibarrier_waited") == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    put_on(1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
