/* Plays RMA scripts, for tests of times and of errors.
 *
 *   rma_script FLAVOUR[,KEY=VALUE] 'RANKS: STEP STEP ...' ...
 *
 * RANKS is a rank, a range such as 1-3, or *. A step is NAME or NAME(A,B,C,D), with missing numbers
 * 0, and 5*STEP repeats it. An operation's numbers are its target, bytes, displacement and offset
 * in the origin's buffer. `time` prints the nanoseconds since `mark` or the last `time`. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WINDOW_BYTES = 1 << 20, BUFFER_BYTES = 4 << 20 };

static int rank;
static MPI_Win win;
static char *memory, *buffer;
static MPI_Aint *bases;
static MPI_Request request;
static double marked;

#define STEP(word, ...) \
    if (strcmp(name, #word) == 0) \
    return __VA_ARGS__
#define UNKNOWN (-1)

static MPI_Group group_of_one(int member)
{
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &member, &group);
    return group;
}

/* Every second long. */
static MPI_Datatype strided(int longs)
{
    MPI_Datatype type;
    MPI_Type_vector(longs, 1, 2, MPI_LONG, &type);
    MPI_Type_commit(&type);
    return type;
}

static int operate(const char *name, int target, int bytes, MPI_Aint at, char *own)
{
    static const long one = 1, zero = 0;
    const MPI_Datatype byte = MPI_BYTE, word = MPI_LONG;
    int longs = bytes / 8;
    STEP(put, MPI_Put(own, bytes, byte, target, at, bytes, byte, win));
    STEP(get, MPI_Get(own, bytes, byte, target, at, bytes, byte, win));
    STEP(rput, MPI_Rput(own, bytes, byte, target, at, bytes, byte, win, &request));
    STEP(rget, MPI_Rget(own, bytes, byte, target, at, bytes, byte, win, &request));
    STEP(scatter, MPI_Put(own, longs, word, target, at, 1, strided(longs), win));
    STEP(gather, MPI_Put(own, 1, strided(longs), target, at, longs, word, win));
    STEP(overfill, MPI_Put(own, bytes + 1, byte, target, at, bytes, byte, win));
    STEP(sum, MPI_Accumulate(own, longs, word, target, at, longs, word, MPI_SUM, win));
    STEP(max, MPI_Accumulate(own, longs, word, target, at, longs, word, MPI_MAX, win));
    STEP(fsum, MPI_Accumulate(own, longs, MPI_DOUBLE, target, at, longs, MPI_DOUBLE, MPI_SUM, win));
    STEP(fxor, MPI_Accumulate(own, 1, MPI_DOUBLE, target, at, 1, MPI_DOUBLE, MPI_BXOR, win));
    STEP(mixed, MPI_Accumulate(own, 1, MPI_DOUBLE, target, at, 1, word, MPI_SUM, win));
    STEP(no_op, MPI_Accumulate(own, 1, word, target, at, 1, word, MPI_NO_OP, win));
    STEP(raise, MPI_Accumulate(&one, 1, word, target, at, 1, word, MPI_SUM, win));
    STEP(fetch, MPI_Fetch_and_op(&one, own, word, target, at, MPI_SUM, win));
    STEP(rget_sum, MPI_Rget_accumulate(&one, 1, word, own, 1, word, target, at, 1, word, MPI_SUM,
                                       win, &request));
    STEP(peek, MPI_Fetch_and_op(NULL, own, word, target, at, MPI_NO_OP, win));
    STEP(swap, MPI_Compare_and_swap(&one, &zero, own, word, target, at, win));
    STEP(fswap, MPI_Compare_and_swap(&one, &zero, own, MPI_DOUBLE, target, at, win));
    return UNKNOWN;
}

static int synchronise(const char *name, int a, int b)
{
    STEP(fence, MPI_Win_fence(a, win));
    STEP(lock, MPI_Win_lock(MPI_LOCK_SHARED, a, b, win));
    STEP(xlock, MPI_Win_lock(MPI_LOCK_EXCLUSIVE, a, b, win));
    STEP(badlock, MPI_Win_lock(0, a, b, win));
    STEP(unlock, MPI_Win_unlock(a, win));
    STEP(lock_all, MPI_Win_lock_all(a, win));
    STEP(unlock_all, MPI_Win_unlock_all(win));
    STEP(flush, MPI_Win_flush(a, win));
    STEP(flush_local, MPI_Win_flush_local(a, win));
    STEP(flush_all, MPI_Win_flush_all(win));
    STEP(sync, MPI_Win_sync(win));
    STEP(post, MPI_Win_post(group_of_one(a), b, win));
    STEP(start, MPI_Win_start(group_of_one(a), b, win));
    STEP(complete, MPI_Win_complete(win));
    STEP(wait, MPI_Win_wait(win));
    STEP(wait_request, MPI_Wait(&request, MPI_STATUS_IGNORE));
    STEP(barrier, MPI_Barrier(MPI_COMM_WORLD));
    STEP(send, MPI_Send(NULL, 0, MPI_BYTE, a, 0, MPI_COMM_WORLD));
    STEP(recv, MPI_Recv(NULL, 0, MPI_BYTE, a, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    return UNKNOWN;
}

/* Waits, in one of the ways that programs do, until the first long of a window is not 0. */
static int spin(const char *name, int target)
{
    long seen = 0;
    int done = 0;
    while (!seen) {
        if (strcmp(name, "spin_sync") == 0) {
            MPI_Win_sync(win);
        } else if (strcmp(name, "spin_flush") == 0) {
            MPI_Win_flush_all(win);
        } else if (strcmp(name, "spin_lock") == 0) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
            MPI_Win_unlock(rank, win);
        } else if (strcmp(name, "spin_test") == 0) {
            MPI_Win_test(win, &done);
            seen = done;
            continue;
        } else if (strcmp(name, "spin_peek") == 0) {
            MPI_Fetch_and_op(NULL, &seen, MPI_LONG, target, bases[target], MPI_NO_OP, win);
            MPI_Win_flush(target, win);
            continue;
        } else {
            return UNKNOWN;
        }
        seen = *(volatile long *)memory;
    }
    return MPI_SUCCESS;
}

static int print_time(void)
{
    double now = MPI_Wtime();
    printf("%d time %.3f\n", rank, (now - marked) * 1e9);
    marked = now;
    return MPI_SUCCESS;
}

static int act(const char *name, long a, long b)
{
    MPI_Aint size;
    int unit;
    void *base;
    STEP(mark, marked = MPI_Wtime(), MPI_SUCCESS);
    STEP(time, print_time());
    STEP(sleep, usleep(a));
    STEP(returns, MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN));
    STEP(fill, memset(buffer + b, a, 8), MPI_SUCCESS);
    STEP(show, printf("%d byte %d\n", rank, memory[a]), MPI_SUCCESS);
    STEP(use_window, buffer = memory, MPI_SUCCESS);
    STEP(alloc, MPI_Alloc_mem(a, MPI_INFO_NULL, &buffer));
    STEP(dealloc, MPI_Free_mem(buffer + a));
    STEP(attach, MPI_Win_attach(win, memory + a, b));
    STEP(detach, MPI_Win_detach(win, memory + a));
    STEP(query, MPI_Win_shared_query(win, a, &size, &unit, &base));
    STEP(free, MPI_Win_free(&win));
    STEP(leak, win = MPI_WIN_NULL, MPI_SUCCESS);
    return spin(name, a);
}

static void play_step(const char *step, int size)
{
    char name[32];
    long n[4] = {0};
    int times = 1, error_class;
    if (strchr(step, '*')) {
        times = atoi(step);
        step = strchr(step, '*') + 1;
    }
    sscanf(step, "%31[a-z_](%ld,%ld,%ld,%ld", name, &n[0], &n[1], &n[2], &n[3]);
    while (times-- > 0) {
        MPI_Aint base = n[0] >= 0 && n[0] < size ? bases[n[0]] : 0;
        int code = operate(name, n[0], n[1], base + n[2], buffer + n[3]);
        code = code == UNKNOWN ? synchronise(name, n[0], n[1]) : code;
        code = code == UNKNOWN ? act(name, n[0], n[1]) : code;
        if (code == UNKNOWN)
            MPI_Abort(MPI_COMM_WORLD, 2);
        MPI_Error_class(code, &error_class);
        if (code != MPI_SUCCESS)
            printf("%d error %d\n", rank, error_class);
    }
}

/* A dynamic window has twice WINDOW_BYTES of memory, of which the first half is attached. */
static void make_window(char *flavour)
{
    MPI_Info info;
    MPI_Info_create(&info);
    strtok(flavour, ",");
    for (char *key; (key = strtok(NULL, "="));)
        MPI_Info_set(info, key, strtok(NULL, ","));
    memory = calloc(2, WINDOW_BYTES);
    if (strcmp(flavour, "create") == 0) {
        MPI_Win_create(memory, WINDOW_BYTES, 1, info, MPI_COMM_WORLD, &win);
    } else if (strcmp(flavour, "allocate") == 0) {
        MPI_Win_allocate(WINDOW_BYTES, 1, info, MPI_COMM_WORLD, &memory, &win);
    } else if (strcmp(flavour, "shared") == 0) {
        MPI_Win_allocate_shared(WINDOW_BYTES, 1, info, MPI_COMM_WORLD, &memory, &win);
    } else {
        MPI_Aint base;
        MPI_Win_create_dynamic(info, MPI_COMM_WORLD, &win);
        MPI_Win_attach(win, memory, WINDOW_BYTES);
        MPI_Get_address(memory, &base);
        MPI_Allgather(&base, 1, MPI_AINT, bases, 1, MPI_AINT, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    bases = calloc(size, sizeof *bases);
    buffer = calloc(1, BUFFER_BYTES);
    make_window(strdup(argv[1]));
    /* All ranks start their scripts at one moment. */
    struct timespec rest = {0, 10000000 - (long)(MPI_Wtime() * 1e9 + 0.5) % 10000000};
    nanosleep(&rest, NULL);
    marked = MPI_Wtime();
    for (int i = 2; i < argc; i++) {
        int first = 0, last = size - 1;
        if (sscanf(argv[i], "%d-%d", &first, &last) == 1)
            last = first;
        char *steps = strdup(strchr(argv[i], ':') + 1), *step;
        while (rank >= first && rank <= last && (step = strtok_r(steps, " ", &steps)))
            play_step(step, size);
    }
    if (win != MPI_WIN_NULL)
        MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
