/* Sleeps for as many seconds as input.txt says, times the ranks, and overwrites output.txt. It
 * notes each start in the file that its argument names. With 3 ranks it fails, and with 5 it hangs
 * for as long as a file named after that one, plus ".hold", exists. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, size, seconds = 0;
    char hold[4096];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) {
        FILE *log = fopen(argv[1], "a"), *in = fopen("input.txt", "r"),
             *out = fopen("output.txt", "w");
        fprintf(log, "%d\n", size);
        fclose(log);
        if (!in || fscanf(in, "%d", &seconds) != 1 || size == 3)
            MPI_Abort(MPI_COMM_WORLD, 7);
        fputs("overwritten\n", out);
        fclose(in);
        fclose(out);
        sleep(seconds * size);
        snprintf(hold, sizeof hold, "%s.hold", argv[1]);
        while (size == 5 && access(hold, F_OK) == 0)
            usleep(1);
    }
    return MPI_Finalize();
}
