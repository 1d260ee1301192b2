/* Collectives with a count for each rank, of which few or many are 0. With the argument "unwanted",
 * rank 70 gives rank 3 a block that it has no room for. */
#include "support/draw.h"
#include "support/expect.h"

#include <stdlib.h>

enum { MOST = 3, UNSET = -1 };

static int rank, size;
static int *out, *in, *out_counts, *in_counts, *places;

/* The same for the two ends. With `reach` 1 no block is empty. */
static int count_between(int from, int to, int reach)
{
    draw_state = (uint64_t)(from * size + to) * 7919 + (uint64_t)reach;
    draw(1);
    return draw(reach) == 0 ? 1 + draw(MOST) : 0;
}

static int value(int from, int to, int i)
{
    return (from * size + to) * MOST + i;
}

static void all_to_all(int reach, int in_place, int typed)
{
    MPI_Datatype *types = malloc(size * sizeof *types);
    for (int peer = 0; peer < size; peer++) {
        int low = peer < rank ? peer : rank, high = peer + rank - low;
        out_counts[peer] =
            in_place ? count_between(low, high, reach) : count_between(rank, peer, reach);
        in_counts[peer] = in_place ? out_counts[peer] : count_between(peer, rank, reach);
        places[peer] = peer * MOST * (typed ? (int)sizeof(int) : 1);
        types[peer] = MPI_INT;
        for (int i = 0; i < MOST; i++) {
            out[peer * MOST + i] = value(rank, peer, i);
            in[peer * MOST + i] = in_place && i < in_counts[peer] ? value(rank, peer, i) : UNSET;
        }
    }
    const void *from = in_place ? MPI_IN_PLACE : out;
    if (typed)
        MPI_Alltoallw(from, out_counts, places, types, in, in_counts, places, types,
                      MPI_COMM_WORLD);
    else
        MPI_Alltoallv(from, out_counts, places, MPI_INT, in, in_counts, places, MPI_INT,
                      MPI_COMM_WORLD);
    for (int i = 0; i < size * MOST; i++)
        EXPECT(in[i] == (i % MOST < in_counts[i / MOST] ? value(i / MOST, rank, i % MOST) : UNSET));
    free(types);
}

/* Each rank lays the blocks out in a way of its own: side by side, with gaps, or backwards. */
static void gather_to_all(int reach)
{
    int end = 0, unset = 0, mine[MOST];
    for (int turn = 0; turn < size; turn++) {
        int peer = rank % 3 == 2 ? size - 1 - turn : turn;
        in_counts[peer] = count_between(peer, 0, reach);
        places[peer] = end;
        end += rank % 3 == 1 && peer % 4 == 0 ? MOST : in_counts[peer];
    }
    for (int i = 0; i < size * MOST; i++)
        in[i] = UNSET;
    for (int i = 0; i < MOST; i++)
        mine[i] = value(rank, 0, i);
    MPI_Allgatherv(mine, in_counts[rank], MPI_INT, in, in_counts, places, MPI_INT, MPI_COMM_WORLD);
    for (int peer = 0; peer < size; peer++) {
        unset += MOST - in_counts[peer];
        for (int i = 0; i < in_counts[peer]; i++)
            EXPECT(in[places[peer] + i] == value(peer, 0, i));
    }
    for (int i = 0; i < size * MOST; i++)
        unset -= in[i] == UNSET;
    EXPECT(unset == 0);
}

static void gather_into_every_other(void)
{
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    for (int i = 0; i < 2 * size; i++)
        in[i] = i == 2 * rank ? rank : UNSET;
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_INT, in, 1, spaced, MPI_COMM_WORLD);
    for (int i = 0; i < 2 * size; i++)
        EXPECT(in[i] == (i % 2 ? UNSET : i / 2));
    MPI_Type_free(&spaced);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int **arrays[] = {&out, &in, &out_counts, &in_counts, &places};
    for (int i = 0; i < 5; i++)
        *arrays[i] = calloc(size * MOST, sizeof(int));
    if (argc > 1) {
        out_counts[3] = rank == 70;
        MPI_Alltoallv(out, out_counts, places, MPI_INT, in, in_counts, places, MPI_INT,
                      MPI_COMM_WORLD);
    }
    for (int reach = 1; reach < 1000; reach *= 9) {
        for (int form = 0; form < 4; form++)
            all_to_all(reach, form & 1, form & 2);
        gather_to_all(reach);
    }
    gather_into_every_other();
    return MPI_Finalize();
}
