/* Six plain MPI workloads that check their own results.
 * Usage: workloads halo|gups|counter|bulk|tile|alltoall [N] [FILE]
 * Rank 0 prints: NAME ranks=P time=SECONDS wrong=COUNT. Exit status 1 if COUNT > 0. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size;
static const char *path = "tile.dat";

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state >> 33;
}

/* N fence epochs; each puts 4 KiB to the four neighbours on a periodic grid. */
static long halo(int n)
{
    enum { LEN = 512 };
    int dims[2] = {0, 0};
    MPI_Dims_create(size, 2, dims);
    int x = rank / dims[1], y = rank % dims[1];
    int peer[4] = {(x + 1) % dims[0] * dims[1] + y, (x + dims[0] - 1) % dims[0] * dims[1] + y,
                   x * dims[1] + (y + 1) % dims[1], x * dims[1] + (y + dims[1] - 1) % dims[1]};
    long *in, *out = malloc(LEN * sizeof *out), wrong = 0;
    MPI_Win win;
    MPI_Win_allocate(4 * LEN * sizeof *in, sizeof *in, MPI_INFO_NULL, MPI_COMM_WORLD, &in, &win);
    for (int step = 0; step < n; step++) {
        for (int i = 0; i < LEN; i++)
            out[i] = (long)step * size + rank;
        MPI_Win_fence(0, win);
        for (int d = 0; d < 4; d++)
            MPI_Put(out, LEN, MPI_LONG, peer[d], (d ^ 1) * LEN, LEN, MPI_LONG, win);
        MPI_Win_fence(0, win);
        for (int d = 0; d < 4; d++)
            wrong += in[d * LEN + LEN - 1] != (long)step * size + peer[d];
    }
    MPI_Win_free(&win);
    free(out);
    return wrong;
}

/* N 8-byte accumulates to random targets, flushed every 64. */
static long gups(int n)
{
    enum { LEN = 128 };
    long *table, one = 1, mine = 0, total;
    uint64_t seed = rank + 1;
    MPI_Win win;
    MPI_Win_allocate(LEN * sizeof *table, sizeof *table, MPI_INFO_NULL, MPI_COMM_WORLD, &table,
                     &win);
    memset(table, 0, LEN * sizeof *table);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < n; i++) {
        int target = next_random(&seed) % size;
        MPI_Accumulate(&one, 1, MPI_LONG, target, next_random(&seed) % LEN, 1, MPI_LONG, MPI_SUM,
                       win);
        if (i % 64 == 63)
            MPI_Win_flush_all(win);
    }
    MPI_Win_unlock_all(win);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < LEN; i++)
        mine += table[i];
    MPI_Allreduce(&mine, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    MPI_Win_free(&win);
    return total != (long)n * size;
}

/* N tickets per rank from one counter on rank 0. */
static long counter(int n)
{
    long *value, one = 1, ticket, mine = 0, total, tickets = (long)n * size;
    MPI_Win win;
    MPI_Win_allocate(sizeof *value, sizeof *value, MPI_INFO_NULL, MPI_COMM_WORLD, &value, &win);
    *value = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    for (int i = 0; i < n; i++) {
        MPI_Fetch_and_op(&one, &ticket, MPI_LONG, 0, 0, MPI_SUM, win);
        MPI_Win_flush(0, win);
        mine += ticket;
    }
    MPI_Win_unlock(0, win);
    MPI_Allreduce(&mine, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    MPI_Win_free(&win);
    return total != tickets * (tickets - 1) / 2;
}

/* N gets of 256 KiB from random targets, each under its own shared lock. */
static long bulk(int n)
{
    enum { LEN = 32768 };
    long *block, *copy = malloc(LEN * sizeof *copy), wrong = 0;
    uint64_t seed = rank + 1;
    MPI_Win win;
    MPI_Win_allocate(LEN * sizeof *block, sizeof *block, MPI_INFO_NULL, MPI_COMM_WORLD, &block,
                     &win);
    for (int i = 0; i < LEN; i++)
        block[i] = rank;
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < n; i++) {
        int target = next_random(&seed) % size;
        MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
        MPI_Get(copy, LEN, MPI_LONG, target, 0, LEN, MPI_LONG, win);
        MPI_Win_unlock(target, win);
        wrong += copy[0] != target || copy[LEN - 1] != target;
    }
    MPI_Win_free(&win);
    free(copy);
    return wrong;
}

/* Each rank writes, then reads back, an N x N tile of one array; element k of the file holds k. */
static long tile(int n)
{
    int dims[2] = {0, 0};
    MPI_Dims_create(size, 2, dims);
    int whole[2] = {dims[0] * n, dims[1] * n}, part[2] = {n, n};
    int start[2] = {rank / dims[1] * n, rank % dims[1] * n};
    long *out = malloc(sizeof *out * n * n), *in = calloc((size_t)n * n, sizeof *in), wrong = 0;
    for (int i = 0; i < n * n; i++)
        out[i] = (long)(start[0] + i / n) * whole[1] + start[1] + i % n;
    MPI_Datatype view;
    MPI_Type_create_subarray(2, whole, part, start, MPI_ORDER_C, MPI_LONG, &view);
    MPI_Type_commit(&view);
    MPI_File file;
    if (MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file))
        MPI_Abort(MPI_COMM_WORLD, 2);
    MPI_File_set_view(file, 0, MPI_LONG, view, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, out, n * n, MPI_LONG, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, 0, in, n * n, MPI_LONG, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    for (int i = 0; i < n * n; i++)
        wrong += in[i] != out[i];
    MPI_Type_free(&view);
    free(in);
    free(out);
    return wrong;
}

/* One all-to-all of N longs per pair. */
static long alltoall(int n)
{
    long *out = malloc(sizeof *out * n * size), *in = malloc(sizeof *in * n * size), wrong = 0;
    for (long i = 0; i < (long)n * size; i++)
        out[i] = (long)rank * size + i / n;
    MPI_Alltoall(out, n, MPI_LONG, in, n, MPI_LONG, MPI_COMM_WORLD);
    for (long i = 0; i < (long)n * size; i++)
        wrong += in[i] != i / n * size + rank;
    free(in);
    free(out);
    return wrong;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        long (*run)(int);
        int n;
    } table[] = {{"halo", halo, 20}, {"gups", gups, 256}, {"counter", counter, 32},
                 {"bulk", bulk, 16}, {"tile", tile, 128}, {"alltoall", alltoall, 128}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc > 3)
        path = argv[3];
    long all_wrong = -1;
    for (size_t k = 0; argc > 1 && k < sizeof table / sizeof *table; k++) {
        if (strcmp(argv[1], table[k].name) != 0)
            continue;
        double start = MPI_Wtime();
        long wrong = table[k].run(argc > 2 ? atoi(argv[2]) : table[k].n);
        MPI_Allreduce(&wrong, &all_wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        if (rank == 0)
            printf("%s ranks=%d time=%.9f wrong=%ld\n", argv[1], size, MPI_Wtime() - start,
                   all_wrong);
    }
    if (all_wrong < 0 && rank == 0)
        fputs("usage: workloads halo|gups|counter|bulk|tile|alltoall [N] [FILE]\n", stderr);
    MPI_Finalize();
    return all_wrong != 0;
}
