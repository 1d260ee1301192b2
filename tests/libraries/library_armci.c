/* ARMCI's contiguous, strided and atomic operations and its mutexes. Each rank prints what it has
 * at the end. */
#include "support/expect.h"

#include <armci.h>
#include <stdlib.h>

enum { SIDE = 8, TICKETS = 5 };

struct memory {
    double grid[SIDE][SIDE], sums[SIDE];
    int tickets, guarded;
};

static int rank, size;

static void move_data(struct memory **all)
{
    int right = (rank + 1) % size;
    double block[2][3] = {{rank, 1, 2}, {3, 4, rank + 5}}, back[3], scale = 2, row[SIDE];
    int from[] = {sizeof block[0]}, to[] = {sizeof all[0]->grid[0]}, count[] = {sizeof block[0], 2};
    ARMCI_PutS(block, from, &all[right]->grid[2][1], to, count, 1, right);
    ARMCI_Fence(right);
    armci_hdl_t handle;
    ARMCI_INIT_HANDLE(&handle);
    ARMCI_NbGet(&all[right]->grid[3][1], back, sizeof back, right, &handle);
    ARMCI_Wait(&handle);
    EXPECT(back[0] == 3 && back[2] == rank + 5);

    for (int i = 0; i < SIDE; i++)
        row[i] = rank + i;
    for (int target = 0; target < size; target++)
        ARMCI_Acc(ARMCI_ACC_DBL, &scale, row, all[target]->sums, sizeof row, target);
}

static void count_together(struct memory **all)
{
    ARMCI_Create_mutexes(1);
    for (int i = 0; i < TICKETS; i++) {
        int seen;
        ARMCI_Rmw(ARMCI_FETCH_AND_ADD, &seen, &all[0]->tickets, 1, 0);
        ARMCI_Lock(0, 0);
        ARMCI_Get(&all[0]->guarded, &seen, sizeof seen, 0);
        seen += rank + 1;
        ARMCI_Put(&seen, &all[0]->guarded, sizeof seen, 0);
        ARMCI_Fence(0);
        ARMCI_Unlock(0, 0);
    }
    ARMCI_Barrier();
    ARMCI_Destroy_mutexes();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    ARMCI_Init();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    struct memory **all = calloc((size_t)size, sizeof(void *)), own = {0};
    ARMCI_Malloc((void **)all, sizeof own);
    ARMCI_Put(&own, all[rank], sizeof own, rank);
    ARMCI_Barrier();

    move_data(all);
    count_together(all);
    ARMCI_Get(all[rank], &own, sizeof own, rank);
    printf("%d %g %g %g %d %d\n", rank, own.grid[2][1], own.grid[3][3], own.sums[SIDE - 1],
           own.tickets, own.guarded);

    ARMCI_Free(all[rank]);
    free(all);
    ARMCI_Finalize();
    return MPI_Finalize();
}
