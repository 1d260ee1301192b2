/* Takes the steps that the arguments name, on at most 64 ranks. */
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv)
{
    int out[128] = {0}, in[128];
    MPI_Comm made;
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "dup") == 0)
            MPI_Comm_dup(MPI_COMM_WORLD, &made);
        else if (strcmp(argv[i], "split") == 0)
            MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &made);
        else if (strcmp(argv[i], "allgather") == 0)
            MPI_Allgather(out, 2, MPI_INT, in, 2, MPI_INT, MPI_COMM_WORLD);
        else
            MPI_Allreduce(out, in, 65, MPI_INT, MPI_BAND, MPI_COMM_WORLD);
    }
    MPI_Finalize();
}
