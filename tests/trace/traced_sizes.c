/* traced_sizes CALL SEND RECEIVE ODD: one collective of bytes, with rank 0 as its root. Rank 2 adds
 * ODD to both counts. With the call "derived", legal collectives mix a derived type and MPI_INT. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 4, ROOM = 1 << 20, INTS = 5000 };

#define WORLD MPI_COMM_WORLD
#define CALL(name, ...) \
    if (strcmp(argv[1], #name) == 0) \
    MPI_##name(__VA_ARGS__, WORLD)

static void mix_types(int rank, char *out, char *in)
{
    int ones[RANKS] = {1, 1, 1, 1}, steps[RANKS] = {0, 1, 2, 3};
    int many[RANKS] = {INTS, INTS, INTS, INTS}, strides[RANKS] = {0, INTS, 2 * INTS, 3 * INTS};
    MPI_Datatype row;
    MPI_Type_contiguous(INTS, MPI_INT, &row);
    MPI_Type_commit(&row);
    MPI_Bcast(in, rank ? INTS : 1, rank ? MPI_INT : row, 0, WORLD);
    MPI_Gather(rank ? out : MPI_IN_PLACE, INTS, MPI_INT, in, 1, row, 0, WORLD);
    MPI_Scatter(out, INTS, MPI_INT, in, 1, row, 0, WORLD);
    MPI_Alltoall(out, INTS, MPI_INT, in, 1, row, WORLD);
    MPI_Gatherv(out, INTS, MPI_INT, in, ones, steps, row, 0, WORLD);
    MPI_Scatterv(out, many, strides, MPI_INT, in, 1, row, 0, WORLD);
    MPI_Alltoallv(out, many, strides, MPI_INT, in, ones, steps, row, WORLD);
    MPI_Type_free(&row);
}

int main(int argc, char **argv)
{
    int rank, sends[RANKS], receives[RANKS], at[RANKS];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    int odd = rank == 2 ? atoi(argv[4]) : 0;
    int send = atoi(argv[2]) + odd, receive = atoi(argv[3]) + odd;
    char *out = calloc(RANKS, ROOM), *in = calloc(RANKS, ROOM);
    for (int i = 0; i < RANKS; i++) {
        sends[i] = send;
        receives[i] = receive;
        at[i] = i * ROOM;
    }
    if (strcmp(argv[1], "derived") == 0)
        mix_types(rank, out, in);
    CALL(Bcast, in, send, MPI_BYTE, 0);
    CALL(Reduce, out, in, send, MPI_BYTE, MPI_BOR, 0);
    CALL(Allreduce, out, in, send, MPI_BYTE, MPI_BOR);
    CALL(Scan, out, in, send, MPI_BYTE, MPI_BOR);
    CALL(Exscan, out, in, send, MPI_BYTE, MPI_BOR);
    CALL(Reduce_scatter, out, in, receives, MPI_BYTE, MPI_BOR);
    CALL(Gather, out, send, MPI_BYTE, in, receive, MPI_BYTE, 0);
    CALL(Scatter, out, send, MPI_BYTE, in, receive, MPI_BYTE, 0);
    CALL(Allgather, out, send, MPI_BYTE, in, receive, MPI_BYTE);
    CALL(Alltoall, out, send, MPI_BYTE, in, receive, MPI_BYTE);
    CALL(Gatherv, out, send, MPI_BYTE, in, receives, at, MPI_BYTE, 0);
    CALL(Scatterv, out, sends, at, MPI_BYTE, in, receive, MPI_BYTE, 0);
    CALL(Allgatherv, out, send, MPI_BYTE, in, receives, at, MPI_BYTE);
    CALL(Alltoallv, out, sends, at, MPI_BYTE, in, receives, at, MPI_BYTE);
    MPI_Finalize();
    return 0;
}
