/* What the standard says of windows and operations, at the edges. Real MPICH passes it too. */
#include "support/expect.h"

#include <stdlib.h>
#include <string.h>

static int rank, size, right, left;

static MPI_Win allocate(int longs, long **cells)
{
    MPI_Win win;
    MPI_Win_allocate(longs * sizeof(long), sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, cells,
                     &win);
    for (int i = 0; i < longs; i++)
        (*cells)[i] = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    return win;
}

static void *attribute(MPI_Win win, int key)
{
    void *value;
    int found;
    MPI_Win_get_attr(win, key, &value, &found);
    EXPECT(found);
    return value;
}

static void attributes_and_hints(void)
{
    long *cells;
    MPI_Win win = allocate(3, &cells);
    EXPECT(attribute(win, MPI_WIN_BASE) == cells);
    EXPECT(*(MPI_Aint *)attribute(win, MPI_WIN_SIZE) == 3 * sizeof(long));
    EXPECT(*(int *)attribute(win, MPI_WIN_DISP_UNIT) == sizeof(long));
    EXPECT(*(int *)attribute(win, MPI_WIN_CREATE_FLAVOR) == MPI_WIN_FLAVOR_ALLOCATE);
    EXPECT(*(int *)attribute(win, MPI_WIN_MODEL) == MPI_WIN_UNIFIED);
    MPI_Info info;
    char value[32];
    int found;
    MPI_Info_create(&info);
    MPI_Info_set(info, "accumulate_ordering", "rar,waw");
    MPI_Win_set_info(win, info);
    MPI_Info_free(&info);
    MPI_Win_get_info(win, &info);
    MPI_Info_get(info, "accumulate_ordering", sizeof value - 1, value, &found);
    EXPECT(found && strcmp(value, "rar,waw") == 0);
    MPI_Info_get(info, "accumulate_ops", sizeof value - 1, value, &found);
    EXPECT(found && strcmp(value, "same_op_no_op") == 0);
    MPI_Info_free(&info);
    MPI_Win_free(&win);
    EXPECT(win == MPI_WIN_NULL);
}

static void nothing_to_do(void)
{
    MPI_Win win;
    MPI_Request request;
    long value = 5;
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(NULL, 0, MPI_LONG, right, 0, 0, MPI_LONG, win);
    MPI_Get(&value, 1, MPI_LONG, MPI_PROC_NULL, 0, 1, MPI_LONG, win);
    MPI_Win_fence(0, win);
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win); /* the fence opened no epoch */
    MPI_Rget(&value, 0, MPI_LONG, right, 0, 0, MPI_LONG, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock(right, win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_post(MPI_GROUP_EMPTY, 0, win);
    MPI_Win_start(MPI_GROUP_EMPTY, 0, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    EXPECT(value == 5);
    MPI_Win_free(&win);
}

/* A large accumulate is slower than the small ones that follow it, but they stay in order. */
static void accumulates_keep_order(void)
{
    enum { LONGS = 50000 };
    long *cells, *many = calloc(LONGS, sizeof *many), seven = 7, seen[2];
    MPI_Win win = allocate(LONGS, &cells);
    many[0] = 3;
    MPI_Win_lock_all(0, win);
    MPI_Accumulate(many, LONGS, MPI_LONG, right, 0, LONGS, MPI_LONG, MPI_REPLACE, win);
    MPI_Fetch_and_op(&seven, &seen[0], MPI_LONG, right, 0, MPI_REPLACE, win);
    MPI_Get_accumulate(NULL, 0, MPI_LONG, &seen[1], 1, MPI_LONG, right, 0, 1, MPI_LONG, MPI_NO_OP,
                       win);
    MPI_Win_unlock_all(win);
    EXPECT(seen[0] == 3 && seen[1] == 7);
    MPI_Win_free(&win);
    free(many);
}

static void buffer_is_free_after_local_flush(int longs, int target)
{
    long *cells, *out = malloc(longs * sizeof *out);
    MPI_Win win = allocate(2 * longs, &cells);
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
    for (int half = 0; half < 2; half++) {
        for (int i = 0; i < longs; i++)
            out[i] = half * longs + i;
        MPI_Put(out, longs, MPI_LONG, target, half * longs, longs, MPI_LONG, win);
        MPI_Win_flush_local(target, win);
    }
    memset(out, 0, longs * sizeof *out);
    MPI_Win_unlock(target, win);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 2 * longs; i++)
        EXPECT(cells[i] == i);
    MPI_Win_free(&win);
    free(out);
}

static void compare_and_swap_has_one_winner(void)
{
    long *cells, mine = rank + 1, free_value = 0, old;
    int won, winners;
    MPI_Win win = allocate(1, &cells);
    MPI_Win_fence(0, win);
    MPI_Compare_and_swap(&mine, &free_value, &old, MPI_LONG, 0, 0, win);
    MPI_Win_fence(0, win);
    won = old == 0;
    MPI_Allreduce(&won, &winners, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT(winners == 1);
    EXPECT(rank != 0 || cells[0] == (won ? mine : old));
    MPI_Win_free(&win);
}

/* The window and the buffers are globals, which lie elsewhere while another rank runs. */
static void transpose_between_globals(void)
{
    enum { N = 8 };
    static double from[N][N], to[N][N] __attribute__((aligned(16))), before[N][N];
    MPI_Datatype column, columns;
    MPI_Win win;
    for (int i = 0; i < N * N; i++) {
        from[i / N][i % N] = 100 * rank + i;
        to[i / N][i % N] = i;
    }
    MPI_Type_vector(N, 1, N, MPI_DOUBLE, &column);
    MPI_Type_create_hvector(N, 1, sizeof(double), column, &columns);
    MPI_Type_commit(&columns);
    MPI_Win_create(to, sizeof to, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Get_accumulate(from, N * N, MPI_DOUBLE, before, N * N, MPI_DOUBLE, right, 0, 1, columns,
                       MPI_SUM, win);
    MPI_Type_free(&columns);
    MPI_Type_free(&column);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            EXPECT(to[i][j] == i * N + j + 100 * left + j * N + i && before[i][j] == j * N + i);
    MPI_Win_free(&win);
}

static void shared_segments_touch(void)
{
    MPI_Comm node;
    MPI_Win win;
    MPI_Aint bytes;
    int me, members, unit, *mine, *first;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &me);
    MPI_Comm_size(node, &members);
    MPI_Win_allocate_shared(me ? sizeof(int) : 0, sizeof(int), MPI_INFO_NULL, node, &mine, &win);
    MPI_Win_lock_all(0, win);
    if (me)
        *mine = 10 * me;
    MPI_Win_sync(win);
    MPI_Barrier(node);
    MPI_Win_sync(win);
    MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &first);
    EXPECT(bytes == (members > 1 ? sizeof(int) : 0));
    for (int other = 1; other < members; other++)
        EXPECT(first[other - 1] == 10 * other);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);

    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    MPI_Win_allocate_shared(me ? sizeof(int) : 0, sizeof(int), info, node, &mine, &win);
    MPI_Win_shared_query(win, 0, &bytes, &unit, &first);
    EXPECT(members == 1 || (bytes == 0 && first == NULL));
    MPI_Info_free(&info);
    MPI_Win_free(&win);
    MPI_Comm_free(&node);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    right = (rank + 1) % size;
    left = (rank + size - 1) % size;
    attributes_and_hints();
    nothing_to_do();
    accumulates_keep_order();
    for (int longs = 1; longs < 100000; longs *= 12) {
        buffer_is_free_after_local_flush(longs, right);
        buffer_is_free_after_local_flush(longs, rank);
    }
    compare_and_swap_has_one_winner();
    transpose_between_globals();
    shared_segments_touch();
    MPI_Finalize();
    return 0;
}
