/* io_disks WAY ROUNDS: all ranks write 4 MiB each to one file, and read their neighbour's. Rank 0
 * prints the seconds of both in the last round. */
#include "support/expect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHARE = 4 << 20 };

static int rank, ranks;

static double time_when_all_are_here(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

static void write_and_read(MPI_File file, int collective, double seconds[2])
{
    char *data = malloc(SHARE);
    int neighbour = (rank + 1) % ranks;
    MPI_Offset size;
    memset(data, 'a' + rank, SHARE);
    double start = time_when_all_are_here();
    EXPECT((collective ? MPI_File_write_at_all
                       : MPI_File_write_at)(file, (MPI_Offset)rank * SHARE, data, SHARE, MPI_BYTE,
                                            MPI_STATUS_IGNORE) == MPI_SUCCESS);
    MPI_File_sync(file);
    double written = time_when_all_are_here();
    MPI_File_sync(file);
    MPI_File_get_size(file, &size);
    EXPECT(size == (MPI_Offset)ranks * SHARE);
    MPI_File_read_at(file, (MPI_Offset)neighbour * SHARE, data, SHARE, MPI_BYTE, MPI_STATUS_IGNORE);
    EXPECT(data[0] == 'a' + neighbour && data[SHARE - 1] == data[0]);
    seconds[0] = written - start;
    seconds[1] = time_when_all_are_here() - written;
    free(data);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int amode = MPI_MODE_CREATE | MPI_MODE_RDWR |
                (strcmp(argv[1], "delete") == 0 ? MPI_MODE_DELETE_ON_CLOSE : 0);
    double seconds[2] = {0};
    for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
        char name[32];
        snprintf(name, sizeof name, "file-%ld", round);
        MPI_File file;
        EXPECT(MPI_File_open(MPI_COMM_WORLD, name, amode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
        write_and_read(file, strcmp(argv[1], "collective") == 0, seconds);
        if (strcmp(argv[1], "truncate") == 0)
            MPI_File_set_size(file, 0);
        MPI_File_close(&file);
        if (rank == 0 && strcmp(argv[1], "remove") == 0)
            EXPECT(MPI_File_delete(name, MPI_INFO_NULL) == MPI_SUCCESS);
        if (rank == 0 && strcmp(argv[1], "replace") == 0)
            EXPECT(rename(name, "latest") == 0);
    }
    if (rank == 0)
        printf("%.9f %.9f\n", seconds[0], seconds[1]);
    MPI_Finalize();
    return 0;
}
