/* Built with `smpicc --check`. Each line marked "race" races with the nearest operation above it.
 * With an argument, a fence comes between them and the program is correct. */
#include <mpi.h>
#include <stdatomic.h>
#include <string.h>

static long source[4], result[4], sum;

int main(int argc, char **argv)
{
    int rank, mended = argc > 1;
    long *cells, *shared, *first;
    MPI_Aint bytes;
    int unit;
    MPI_Win win, shared_win;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(1000 * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &cells,
                     &win);
    MPI_Win_allocate_shared(8, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &shared_win);
    MPI_Win_shared_query(shared_win, 0, &bytes, &unit, &first);
    for (int i = 0; i < 1000; i++)
        cells[i] = i;
    MPI_Win_fence(0, win);

    if (rank == 0)
        MPI_Put(source, 4, MPI_LONG, 1, 500, 4, MPI_LONG, win);
    sum += source[0] + cells[499] + cells[504];
    if (mended)
        MPI_Win_fence(0, win);
    for (int i = 0; i < 1000; i++)
        sum += cells[i]; /* race */
    source[1] = 0;       /* race */
    MPI_Win_fence(0, win);

    if (rank == 1)
        MPI_Get(result, 4, MPI_LONG, 0, 8, 4, MPI_LONG, win);
    sum += cells[8];
    if (mended)
        MPI_Win_fence(0, win);
    sum += result[3];            /* race */
    memset(cells, 0, bytes * 9); /* race */
    MPI_Win_fence(0, win);

    MPI_Win_fence(0, shared_win);
    if (rank == 0)
        MPI_Get(result, 1, MPI_LONG, 0, 0, 1, MPI_LONG, shared_win);
    if (mended)
        MPI_Win_fence(0, shared_win);
    if (rank == 1)
        *first = 1; /* race */
    MPI_Win_fence(0, shared_win);

    MPI_Win_free(&shared_win);
    MPI_Win_free(&win);
    MPI_Finalize();
    atomic_int counter = 40;
    int expected = 42;
    atomic_fetch_add(&counter, 2);
    return !atomic_compare_exchange_strong(&counter, &expected, 0) || counter;
}
