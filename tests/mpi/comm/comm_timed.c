/* Takes the steps that the arguments name, on at most 64 ranks. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* Rank 0 declares that many edges from rank 1 to rank 2. */
static void declare_edges(int count, MPI_Comm *made)
{
    int rank, *destinations = calloc(count + 1, sizeof(int));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < count; i++)
        destinations[i] = 2;
    MPI_Dist_graph_create(MPI_COMM_WORLD, rank == 0, &(int){1}, &count, destinations,
                          MPI_UNWEIGHTED, MPI_INFO_NULL, 0, made);
    free(destinations);
}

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
        else if (strncmp(argv[i], "edges=", 6) == 0)
            declare_edges(atoi(argv[i] + 6), &made);
        else if (strcmp(argv[i], "allgather") == 0)
            MPI_Allgather(out, 2, MPI_INT, in, 2, MPI_INT, MPI_COMM_WORLD);
        else
            MPI_Allreduce(out, in, 65, MPI_INT, MPI_BAND, MPI_COMM_WORLD);
    }
    MPI_Finalize();
}
