/* Ways to lose time, each with its cure. Usage: report_habits HABIT bad|mended */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KIB = 1024, MIB = KIB * KIB };

static int rank, size, mended;
static char *data;

static MPI_File open_file(const char *key, const char *value)
{
    MPI_File file;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "striping_factor", "8");
    if (key)
        MPI_Info_set(info, key, value);
    MPI_File_open(MPI_COMM_WORLD, "habit.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, info, &file);
    MPI_Info_free(&info);
    return file;
}

/* The ranks' blocks take turns in the file, from `start`. */
static void write_blocks(MPI_File file, MPI_Offset start, int block, int count, int together)
{
    for (int i = 0; i < count; i++)
        (together ? MPI_File_write_at_all
                  : MPI_File_write_at)(file, start + (MPI_Offset)(i * size + rank) * block, data,
                                       block, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_close(&file);
}

static void small_requests(void)
{
    write_blocks(open_file(NULL, NULL), 0, mended ? 128 * KIB : 4 * KIB, mended ? 1 : 32, 0);
}

static void misaligned_requests(void)
{
    write_blocks(open_file(NULL, NULL), mended ? 0 : 100, MIB, 4, 0);
}

static void lock_ping_pong(void)
{
    write_blocks(open_file("striping_factor", "1"), 0, 256 * KIB, 32, mended);
}

static void idle_targets(void)
{
    write_blocks(open_file("striping_factor", mended ? "8" : "1"), 0, MIB, 4, 1);
}

static void few_aggregators(void)
{
    write_blocks(open_file("cb_nodes", mended ? "8" : "1"), 0, MIB, 4, 1);
}

static void read_modify_write(void)
{
    MPI_Datatype comb;
    MPI_Type_create_resized(MPI_DOUBLE, 0, size * 8, &comb);
    MPI_Type_commit(&comb);
    MPI_File file = open_file(NULL, NULL);
    MPI_File_set_view(file, rank * 8, MPI_DOUBLE, comb, "native", MPI_INFO_NULL);
    (mended ? MPI_File_write_all : MPI_File_write)(file, data, 16 * KIB, MPI_DOUBLE,
                                                   MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Type_free(&comb);
}

static void many_files(void)
{
    for (int i = 0; i < (mended ? 1 : 16); i++) {
        char name[32];
        snprintf(name, sizeof name, "part-%d-%d", rank, i);
        fclose(fopen(name, "w"));
    }
}

/* Each rank accumulates 64 times, and then computes for 10 ms in `steps`, calling MPI
 * between. */
static void accumulate(int target, int flush_each, int steps)
{
    long *cell, one = 1;
    int found;
    MPI_Win window;
    MPI_Win_allocate(sizeof one, sizeof one, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &window);
    MPI_Win_lock_all(0, window);
    for (int i = 0; i < 64 && !(steps && rank == target); i++) {
        MPI_Accumulate(&one, 1, MPI_LONG, target, 0, 1, MPI_LONG, MPI_SUM, window);
        if (flush_each)
            MPI_Win_flush(target, window);
    }
    MPI_Win_flush_all(window);
    for (int step = 0; step < steps; step++) {
        usleep(10000 / steps);
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void hot_target(void)
{
    accumulate(mended ? (rank + 1) % size : 0, 0, 0);
}

static void flush_per_operation(void)
{
    accumulate((rank + 1) % size, !mended, 0);
}

static void progress_waits(void)
{
    accumulate(0, 0, mended ? 100 : 1);
}

#define HABIT(name) \
    if (strcmp(argv[1], #name) == 0) \
    name()

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    mended = strcmp(argv[2], "mended") == 0;
    data = calloc(MIB, 1);
    HABIT(small_requests);
    HABIT(misaligned_requests);
    HABIT(lock_ping_pong);
    HABIT(idle_targets);
    HABIT(few_aggregators);
    HABIT(read_modify_write);
    HABIT(many_files);
    HABIT(hot_target);
    HABIT(flush_per_operation);
    HABIT(progress_waits);
    free(data);
    return MPI_Finalize();
}
