/* Rank 0 gets from and puts to memory of many kinds through a dynamic window of rank 1, and prints
 * what it reached. With an argument, the first error ends the run. */
#include "support/expect.h"

#include <stdlib.h>
#include <sys/mman.h>

/* clang-format off */
#define KINDS(X) \
    X(attached) X(across) X(heap) X(grown) X(large) X(stack) X(global) X(alloc_mem) X(mapped) \
    X(constant) X(past_block) X(freed) X(forbidden) X(null) X(wild) X(origin_heap) X(origin_stack)
/* clang-format on */
#define X(name) KIND_##name,
enum { KINDS(X) KIND_COUNT };
#undef X
#define X(name) #name,
static const char *const names[] = {KINDS(X)};

static long global[2];
static const long constant[2] = {100 + KIND_constant, 0};

static long *map(int protection)
{
    return mmap(NULL, 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Each place is two longs. Those that can be reached start with 100 plus their kind. */
static void offer(MPI_Win win, long *stack, long **places)
{
    long *block = calloc(4, sizeof(long));
    MPI_Win_attach(win, block, 3 * sizeof(long));
    places[KIND_attached] = block;
    places[KIND_across] = block + 2;
    places[KIND_heap] = calloc(2, sizeof(long));
    places[KIND_grown] = realloc(malloc(8), 1000 * sizeof(long));
    places[KIND_grown] += 998;
    places[KIND_large] = malloc(64 << 20);
    places[KIND_stack] = stack;
    places[KIND_global] = global;
    MPI_Alloc_mem(2 * sizeof(long), MPI_INFO_NULL, &places[KIND_alloc_mem]);
    places[KIND_mapped] = map(PROT_READ | PROT_WRITE);
    for (int kind = 0; kind < KIND_constant; kind++)
        places[kind][0] = 100 + kind;
    places[KIND_constant] = (long *)constant;
    places[KIND_past_block] = places[KIND_heap] + 1;
    places[KIND_forbidden] = map(PROT_NONE);
    places[KIND_null] = NULL;
    places[KIND_wild] = (long *)((MPI_Aint)1 << 55);
    free(places[KIND_freed] = malloc(3000));
}

static void visit(MPI_Win win, int kind, MPI_Aint address)
{
    long values[2] = {0, 0};
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
    int got = error_class_of(MPI_Get(values, 2, MPI_LONG, 1, address, 2, MPI_LONG, win));
    MPI_Win_flush(1, win);
    EXPECT(got == MPI_SUCCESS ? values[0] == 100 + kind : got == MPI_ERR_RMA_RANGE);
    values[1] = -1;
    int put = error_class_of(MPI_Put(values, 2, MPI_LONG, 1, address, 2, MPI_LONG, win));
    EXPECT(MPI_Win_unlock(1, win) == MPI_SUCCESS);
    if (got == MPI_SUCCESS)
        printf("get:%s\n", names[kind]);
    if (put == MPI_SUCCESS)
        printf("put:%s\n", names[kind]);
}

int main(int argc, char **argv)
{
    int rank;
    long stack[2], *places[KIND_COUNT] = {0};
    MPI_Win win;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (argc == 1)
        MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    if (rank == 1)
        offer(win, stack, places);
    MPI_Bcast(places, KIND_COUNT, MPI_AINT, 1, MPI_COMM_WORLD);
    /* Among processes, the target may have a block at the same address as the origin's next. */
    long *block = rank == 0 ? calloc(1, 100000) : NULL;
    places[KIND_origin_heap] = block ? block + 12000 : NULL;
    places[KIND_origin_stack] = stack;
    for (int kind = 0; rank == 0 && kind < KIND_COUNT; kind++)
        visit(win, kind, (MPI_Aint)places[kind]);
    MPI_Win_free(&win);
    for (int kind = 0; rank == 1 && places[KIND_heap][1] == -1 && kind < KIND_constant; kind++)
        EXPECT(places[kind][1] == -1);
    EXPECT(rank == 1 || global[1] == 0);
    MPI_Free_mem(rank == 1 ? places[KIND_alloc_mem] : NULL);
    MPI_Finalize();
    return 0;
}
