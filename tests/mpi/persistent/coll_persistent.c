/* Persistent collectives read their buffers at each start, and may be started in any order. */
#include "support/expect.h"

enum { MOST_RANKS = 8, ROUNDS = 3 };

int main(int argc, char **argv)
{
    int rank, size, mine, sum, word, blocks[MOST_RANKS], ones[MOST_RANKS], places[MOST_RANKS];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    EXPECT(size <= MOST_RANKS);
    for (int i = 0; i < size; i++) {
        ones[i] = 1;
        places[i] = i;
        blocks[i] = -1;
    }
    MPI_Datatype one_int;
    MPI_Type_contiguous(1, MPI_INT, &one_int);
    MPI_Type_commit(&one_int);
    MPI_Request requests[3];
    MPI_Allreduce_init(&mine, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &requests[0]);
    MPI_Bcast_init_c(&word, 1, one_int, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Alltoallv_init(MPI_IN_PLACE, NULL, NULL, MPI_INT, blocks, ones, places, MPI_INT,
                       MPI_COMM_WORLD, MPI_INFO_NULL, &requests[2]);
    MPI_Type_free(&one_int);
    for (int round = 1; round <= ROUNDS; round++) {
        mine = round * rank;
        word = rank == 0 ? round : 0;
        for (int i = 0; i < size; i++)
            blocks[i] = 100 * round + 10 * rank + i;
        for (int i = 0; i < 3; i++)
            MPI_Start(&requests[(i + rank) % 3]);
        for (int i = 0; i < 3; i++)
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        EXPECT(sum == round * size * (size - 1) / 2 && word == round);
        for (int i = 0; i < size; i++)
            EXPECT(blocks[i] == 100 * round + 10 * i + rank);
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
    return MPI_Finalize();
}
