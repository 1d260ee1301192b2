/* The two benchmarks behind ../measurements, as its README describes them.
 * Usage: measured checkpoint EDGE P1 P2 P3 FILE   (P1 x P2 x P3 ranks; the array is never touched)
 *        measured put|get BYTES                   (rank 0 to the last rank, dynamic window, flush)
 * Rank 0 prints: NAME ranks=P time=SECONDS. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size;

static double checkpoint(int edge, const int grid[3], const char *path)
{
    int at[3] = {rank / (grid[1] * grid[2]), rank / grid[2] % grid[1], rank % grid[2]};
    int whole[3], start[3], padded[3], part[3] = {edge, edge, edge}, one[3] = {1, 1, 1};
    for (int d = 0; d < 3; d++) {
        whole[d] = grid[d] * edge;
        start[d] = at[d] * edge;
        padded[d] = edge + 2;
    }
    double *array = malloc(sizeof *array * padded[0] * padded[1] * padded[2]);
    if (array == NULL || grid[0] * grid[1] * grid[2] != size)
        MPI_Abort(MPI_COMM_WORLD, 2);

    MPI_Barrier(MPI_COMM_WORLD);
    double begin = MPI_Wtime();
    MPI_Datatype block, interior;
    MPI_Type_create_subarray(3, whole, part, start, MPI_ORDER_FORTRAN, MPI_DOUBLE, &block);
    MPI_Type_create_subarray(3, padded, part, one, MPI_ORDER_FORTRAN, MPI_DOUBLE, &interior);
    MPI_Type_commit(&block);
    MPI_Type_commit(&interior);
    MPI_File file;
    if (MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                      &file) ||
        MPI_File_set_view(file, 0, MPI_DOUBLE, block, "native", MPI_INFO_NULL) ||
        MPI_File_write_all(file, array, 1, interior, MPI_STATUS_IGNORE) || MPI_File_close(&file))
        MPI_Abort(MPI_COMM_WORLD, 2);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - begin;

    MPI_Type_free(&block);
    MPI_Type_free(&interior);
    free(array);
    return seconds;
}

static double latency(int is_put, int bytes)
{
    enum { WARM_UP = 10, TIMED = 20 };
    char *exposed = calloc(bytes, 1), *mine = calloc(bytes, 1);
    int target = size - 1;
    double begin = 0, seconds = 0;
    MPI_Aint address;
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_attach(win, exposed, bytes);
    MPI_Get_address(exposed, &address);
    MPI_Bcast(&address, 1, MPI_AINT, target, MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
        for (int i = 0; i < WARM_UP + TIMED; i++) {
            if (i == WARM_UP)
                begin = MPI_Wtime();
            if (is_put)
                MPI_Put(mine, bytes, MPI_CHAR, target, address, bytes, MPI_CHAR, win);
            else
                MPI_Get(mine, bytes, MPI_CHAR, target, address, bytes, MPI_CHAR, win);
            MPI_Win_flush(target, win);
        }
        seconds = (MPI_Wtime() - begin) / TIMED;
        MPI_Win_unlock(target, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_detach(win, exposed);
    MPI_Win_free(&win);
    free(exposed);
    free(mine);
    return seconds;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double seconds = -1;
    if (argc == 7 && strcmp(argv[1], "checkpoint") == 0)
        seconds = checkpoint(atoi(argv[2]), (int[]){atoi(argv[3]), atoi(argv[4]), atoi(argv[5])},
                             argv[6]);
    else if (argc == 3 && (strcmp(argv[1], "put") == 0 || strcmp(argv[1], "get") == 0))
        seconds = latency(argv[1][0] == 'p', atoi(argv[2]));
    if (rank == 0 && seconds >= 0)
        printf("%s ranks=%d time=%.9f\n", argv[1], size, seconds);
    if (rank == 0 && seconds < 0)
        fputs("usage: measured checkpoint EDGE P1 P2 P3 FILE | put BYTES | get BYTES\n", stderr);
    MPI_Finalize();
    return seconds < 0;
}
