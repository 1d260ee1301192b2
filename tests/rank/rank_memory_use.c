/* Usage: rank_memory_use WAY
 * Each rank has 32 MiB. Between barriers it goes through a quarter of that: it reads, updates, or
 * updates a static array or its stack. Or it leaves its memory alone and computes; computes in
 * pieces between local calls; receives into memory that it has not touched; locks itself out of
 * a block that it has worked on; or fills a temporary one, "large" or "small", in each step. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALL = 4 << 20, PART = ALL / 4, STEPS = 12, ON_STACK = PART / 2 };

static volatile double global[PART];

static void go_through(volatile double *values, int count, int update)
{
    for (int i = 0; i < count; i += 4)
        if (update)
            values[i] += 1;
        else
            (void)values[i];
}

static void compute(int rounds)
{
    for (volatile int i = 0; i < rounds; i++)
        continue;
}

static void receive_twice(double *heap, int rank)
{
    if (rank == 0)
        memset(heap, 1, sizeof *heap * PART);
    for (int time = 0; time < 2; time++)
        MPI_Bcast(heap, PART, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void take_steps(const char *way, double *heap)
{
    volatile double stack[ON_STACK];
    int rank;
    memset(heap, 1, sizeof *heap * ALL);
    for (int step = 0; step < STEPS; step++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (strcmp(way, "read") == 0 || strcmp(way, "update") == 0)
            go_through(heap + PART, PART, *way == 'u');
        else if (strcmp(way, "static") == 0)
            go_through(global, PART, 1);
        else if (strcmp(way, "stack") == 0)
            go_through(stack, ON_STACK, 1);
        else if (strcmp(way, "compute") == 0)
            compute(300000);
        for (int piece = 0; strcmp(way, "pieces") == 0 && piece < 3000; piece++) {
            compute(100);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        }
    }
}

static void lock_out(void)
{
    enum { SIZE = 256 << 10, PAGE = 4096 };
    double *block = aligned_alloc(PAGE, SIZE);
    memset(block, 0, SIZE);
    for (int step = 0; step < 4 * STEPS; step++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (step == 2 * STEPS)
            mprotect(block + SIZE / 16, PAGE, PROT_NONE);
        go_through(block, step < 2 * STEPS ? SIZE / 8 : SIZE / 16, 1);
        compute(100000);
    }
}

/* It also gets zeros that it never looks at, but for one. */
static void use_temporaries(size_t size)
{
    for (int step = 0; step < 4; step++) {
        MPI_Barrier(MPI_COMM_WORLD);
        volatile double *zeros = calloc(10 * PART, sizeof *zeros), *block = malloc(size);
        for (size_t i = 0; i < size / sizeof *block; i += 4)
            block[i] = 1;
        if (zeros[0] != 0 || zeros[PART] != 0 || zeros[10 * PART - 1] != 0)
            abort();
        zeros[0] = zeros[PART] = zeros[10 * PART - 1] = 1;
        free((void *)block);
        free((void *)zeros);
    }
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double *heap = malloc(sizeof *heap * ALL);
    if (strcmp(argv[1], "receive") == 0)
        receive_twice(heap, rank);
    else if (strcmp(argv[1], "locked") == 0)
        lock_out();
    else if (strcmp(argv[1], "large") == 0 || strcmp(argv[1], "small") == 0)
        use_temporaries(*argv[1] == 'l' ? 40 << 20 : 8 << 20);
    else
        take_steps(argv[1], heap);
    MPI_Barrier(MPI_COMM_WORLD);
    free(heap);
    return MPI_Finalize();
}
