/* Every collective's result, with ranks arriving in different orders. It passes on MPICH too. */
#include "support/expect.h"

#include <unistd.h>

enum { MOST = 64 };

static int rank, size, turn;
static int out[4 * MOST], in[4 * MOST]; /* globals, which are swapped out while a rank waits */

static void arrive_in_turn(void)
{
    for (int i = 0; i < 4 * MOST; i++) {
        out[i] = 1000 * rank + i;
        in[i] = -1;
    }
    usleep(200 * ((rank * (turn + 1) + turn) % size));
}

/* A rank that returns early may reuse its buffer at once. */
static void spoil_sent(void)
{
    for (int i = 0; i < 4 * MOST; i++)
        out[i] = -7;
}

static void rooted(int root)
{
    arrive_in_turn();
    MPI_Bcast(rank == root ? out : in, 3, MPI_INT, root, MPI_COMM_WORLD);
    spoil_sent();
    EXPECT(rank == root || (in[2] == 1000 * root + 2 && in[3] == -1));

    arrive_in_turn();
    MPI_Gather(out, 2, MPI_INT, in, 2, MPI_INT, root, MPI_COMM_WORLD);
    spoil_sent();
    for (int i = 0; i < 2 * size; i++)
        EXPECT(in[i] == (rank == root ? 1000 * (i / 2) + i % 2 : -1));

    int counts[MOST], offsets[MOST];
    for (int i = 0; i < size; i++) {
        counts[i] = i % 3;
        offsets[i] = 3 * (size - 1 - i);
    }
    arrive_in_turn();
    MPI_Scatterv(out, counts, offsets, MPI_INT, in, rank % 3, MPI_INT, root, MPI_COMM_WORLD);
    spoil_sent();
    for (int i = 0; i < 3; i++)
        EXPECT(in[i] == (i < rank % 3 ? 1000 * root + offsets[rank] + i : -1));

    arrive_in_turn();
    MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, root, MPI_COMM_WORLD);
    spoil_sent();
    EXPECT(in[1] == (rank == root ? 500 * size * (size - 1) + size : -1));
}

static void among_all(void)
{
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    arrive_in_turn();
    MPI_Request request;
    MPI_Iallgather(out + 5, 1, MPI_INT, in, 1, spaced, MPI_COMM_WORLD, &request);
    MPI_Type_free(&spaced);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < 2 * size; i++)
        EXPECT(in[i] == (i % 2 ? -1 : 500 * i + 5));

    arrive_in_turn();
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, 2, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < 2 * size; i++)
        EXPECT(out[i] == 1000 * (i / 2) + 2 * rank + i % 2);

    int sent[MOST] = {0}, received[MOST] = {0}, at[MOST] = {0};
    sent[(rank + 1) % size] = received[(rank + size - 1) % size] = 2;
    arrive_in_turn();
    MPI_Alltoallv(out, sent, at, MPI_INT, in, received, at, MPI_INT, MPI_COMM_WORLD);
    spoil_sent();
    EXPECT(in[1] == 1000 * ((rank + size - 1) % size) + 1 && in[2] == -1);

    arrive_in_turn();
    MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    EXPECT(in[1] == 1000 * (size - 1) + 2 * rank + 1 && in[2] == -1);
}

/* Joins runs of ranks, each a pair of first and last, and fails if they are out of order. */
static void join_runs(void *left, void *right, int *count, MPI_Datatype *type)
{
    int *a = left, *b = right;
    EXPECT(*count == 1 && *type == MPI_2INT);
    b[0] = a[1] + 1 == b[0] ? a[0] : -9;
}

static void ordered_reductions(void)
{
    MPI_Op join;
    MPI_Op_create(join_runs, 0, &join);
    arrive_in_turn();
    out[0] = out[1] = rank;
    MPI_Allreduce(out, in, 1, MPI_2INT, join, MPI_COMM_WORLD);
    EXPECT(in[0] == 0 && in[1] == size - 1);
    arrive_in_turn();
    out[0] = out[1] = rank;
    MPI_Scan(MPI_IN_PLACE, out, 1, MPI_2INT, join, MPI_COMM_WORLD);
    EXPECT(out[0] == 0 && out[1] == rank);
    MPI_Op_free(&join);

    arrive_in_turn();
    MPI_Exscan(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    spoil_sent();
    EXPECT(rank == 0 || in[0] == 500 * rank * (rank - 1));
}

static void neighbours(void)
{
    MPI_Comm line;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){0}, 0, &line);
    arrive_in_turn();
    MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, line);
    spoil_sent();
    EXPECT(in[0] == (rank > 0 ? 1000 * (rank - 1) + 1 : -1));
    EXPECT(in[1] == (rank < size - 1 ? 1000 * (rank + 1) : -1));
    MPI_Comm_free(&line);
}

static void between_groups(void)
{
    MPI_Comm side, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, 1 - rank % 2, 9, &both);
    arrive_in_turn();
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_MIN, both);
    EXPECT(in[0] == 1000 * (1 - rank % 2));
    arrive_in_turn();
    MPI_Bcast(out, 1, MPI_INT, rank % 2 == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, both);
    EXPECT(out[0] == (rank % 2 == 0 ? 1000 : 1000 * rank));
    MPI_Comm_free(&both);
    MPI_Comm_free(&side);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (turn = 0; turn < size && turn < 5; turn++) {
        rooted(size - 1 - turn);
        among_all();
        ordered_reductions();
        neighbours();
        if (size > 1)
            between_groups();
    }
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Bcast(out, 1, MPI_INT, size, MPI_COMM_WORLD), MPI_ERR_ROOT);
    EXPECT_CLASS(MPI_Allreduce(out, out, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_ERR_BUFFER);
    EXPECT_CLASS(MPI_Allreduce(out, in, 1, MPI_FLOAT, MPI_BAND, MPI_COMM_WORLD), MPI_ERR_OP);
    MPI_Finalize();
    return 0;
}
