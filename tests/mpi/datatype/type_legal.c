/* Arguments that the standard allows, and that MPICH 4.0.2 refuses in some calls. */
#include "support/expect.h"

#include <stdbool.h>

#define WORLD MPI_COMM_WORLD
#define NOBODY MPI_PROC_NULL

static int rank, size;

static void fortran_types_in_atomics(MPI_Datatype real, MPI_Datatype integer)
{
    double one = 1, before;
    int seven = 7, zero = 0, was, winners;
    struct {
        double sum;
        int flag;
    } cell = {0, 0};
    MPI_Win win;
    MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Fetch_and_op(&one, &before, real, 0, 0, MPI_SUM, win);
    MPI_Accumulate(&one, 1, real, 0, 0, 1, real, MPI_SUM, win);
    MPI_Compare_and_swap(&seven, &zero, &was, integer, 0, sizeof(double), win);
    MPI_Win_fence(0, win);
    EXPECT(rank > 0 || (cell.sum == 2 * size && cell.flag == 7));
    MPI_Allreduce(&(int){was == 0}, &winners, 1, integer, MPI_SUM, WORLD);
    EXPECT(winners == 1);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Compare_and_swap(&one, &one, &before, real, 0, 0, win), MPI_ERR_TYPE);
    MPI_Win_free(&win);
}

static void fortran_types_keep_their_handles(MPI_Datatype real)
{
    MPI_Datatype gap, pair, inner, again;
    MPI_Type_contiguous(1, MPI_INT, &gap);
    MPI_Type_contiguous(2, real, &pair);
    MPI_Type_free(&gap);
    MPI_Type_get_contents(pair, 1, 0, 1, &(int){0}, NULL, &inner);
    MPI_Type_create_f90_real(15, MPI_UNDEFINED, &again);
    EXPECT(inner == real && again == real);
    MPI_Type_free(&pair);
}

static void messages_to_nobody(void)
{
    MPI_Request requests[5];
    MPI_Status status;
    int count, token = rank, got = -1;
    MPI_Send(NULL, 4, MPI_INT, NOBODY, 0, WORLD);
    MPI_Ssend(NULL, 4, MPI_INT, NOBODY, 0, WORLD);
    MPI_Bsend(NULL, 4, MPI_INT, NOBODY, 0, WORLD);
    MPI_Recv(NULL, 4, MPI_INT, NOBODY, 0, WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    EXPECT(count == 0 && status.MPI_SOURCE == NOBODY);
    MPI_Sendrecv_replace(NULL, 4, MPI_INT, NOBODY, 0, NOBODY, 0, WORLD, &status);
    MPI_Send_init(NULL, 4, MPI_INT, NOBODY, 0, WORLD, &requests[0]);
    MPI_Recv_init(NULL, 4, MPI_INT, NOBODY, 0, WORLD, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Isend(NULL, 4, MPI_INT, NOBODY, 0, WORLD, &requests[2]);
    MPI_Irecv(NULL, 4, MPI_INT, NOBODY, 0, WORLD, &requests[3]);
    MPI_Isendrecv(NULL, 4, MPI_INT, NOBODY, 0, NULL, 4, MPI_INT, NOBODY, 0, WORLD, &requests[4]);
    MPI_Waitall(5, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    bool first = rank == 0, last = rank == size - 1;
    MPI_Sendrecv(last ? NULL : &token, 1, MPI_INT, last ? NOBODY : rank + 1, 0, first ? NULL : &got,
                 1, MPI_INT, first ? NOBODY : rank - 1, 0, WORLD, &status);
    EXPECT(got == rank - 1);
}

static void operations_on_nobody(void)
{
    const MPI_Datatype word = MPI_INT;
    MPI_Request requests[2];
    MPI_Win win;
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_lock_all(0, win);
    MPI_Put(NULL, 4, word, NOBODY, 0, 4, word, win);
    MPI_Get(NULL, 4, word, NOBODY, 0, 4, word, win);
    MPI_Accumulate(NULL, 4, word, NOBODY, 0, 4, word, MPI_SUM, win);
    MPI_Get_accumulate(NULL, 4, word, NULL, 4, word, NOBODY, 0, 4, word, MPI_SUM, win);
    MPI_Fetch_and_op(NULL, NULL, word, NOBODY, 0, MPI_REPLACE, win);
    MPI_Compare_and_swap(NULL, NULL, NULL, word, NOBODY, 0, win);
    MPI_Rput(NULL, 4, word, NOBODY, 0, 4, word, win, &requests[0]);
    MPI_Rget(NULL, 4, word, NOBODY, 0, 4, word, win, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Put(NULL, 4, word, 0, 0, 4, word, win), MPI_ERR_BUFFER);
    EXPECT_CLASS(MPI_Put(NULL, -1, word, NOBODY, 0, 4, word, win), MPI_ERR_COUNT);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

/* On a line, each rank sends upwards. The last has nothing to send, and the first gets nothing. */
static void neighbours_that_are_nobody(void)
{
    MPI_Comm line;
    int got = -1, up[] = {0, 1}, down[] = {1, 0}, at[] = {0, 0};
    MPI_Cart_create(WORLD, 1, &size, &(int){0}, 0, &line);
    MPI_Neighbor_alltoallv(rank == size - 1 ? NULL : &rank, up, at, MPI_INT, rank ? &got : NULL,
                           down, at, MPI_INT, line);
    EXPECT(got == rank - 1);
    MPI_Comm_free(&line);
    MPI_Cart_create(MPI_COMM_SELF, 1, &(int){1}, &(int){0}, 0, &line);
    MPI_Neighbor_allgather(NULL, 4, MPI_INT, NULL, 4, MPI_INT, line);
    MPI_Neighbor_alltoall(NULL, 4, MPI_INT, NULL, 4, MPI_INT, line);
    MPI_Comm_free(&line);
}

int main(int argc, char **argv)
{
    MPI_Datatype real, integer;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Type_create_f90_real(15, MPI_UNDEFINED, &real);
    MPI_Type_create_f90_integer(9, &integer);
    fortran_types_in_atomics(real, integer);
    fortran_types_keep_their_handles(real);
    messages_to_nobody();
    operations_on_nobody();
    neighbours_that_are_nobody();
    MPI_Finalize();
    return 0;
}
