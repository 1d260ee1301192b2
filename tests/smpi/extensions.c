/* SMPI's extensions, on hosts of 1 Gf with compute.host_speed at 2 Gf. */
#include <mpi.h>

#include "support/expect.h"

#include <math.h>
#include <string.h>
#include <sys/syscall.h>

#define EXPECT_TAKES(seconds, tolerance, statement) \
    do { \
        double start = MPI_Wtime(); \
        statement; \
        EXPECT(fabs(MPI_Wtime() - start - (seconds)) < (tolerance) * (seconds)); \
    } while (0)

static int rank, size;

static void check_execution(void)
{
    EXPECT_TAKES(3, 0.01, smpi_execute_flops(3e9));
    EXPECT_TAKES(3, 0.01, smpi_execute_flops_benched(3e9));
    EXPECT_TAKES(6, 0.01, smpi_execute(3));
    EXPECT_TAKES(3, 0.01, smpi_execute_benched(3));
    EXPECT_TAKES(
        2, 0.01, SMPI_SAMPLE_FLOPS(2e9) { abort(); });
    EXPECT_TAKES(
        4, 0.01, SMPI_SAMPLE_DELAY(2) { abort(); });
}

static void *make_number(int number)
{
    int *copy = malloc(sizeof *copy);
    *copy = number;
    return copy;
}

static void check_sharing(void)
{
    enum { PART = 1 << 20 };
    size_t offsets[] = {PART, 2 * (size_t)PART};
    volatile char *whole = SMPI_SHARED_MALLOC((size_t)1 << 36);
    volatile char *part = SMPI_PARTIAL_SHARED_MALLOC(3 * (size_t)PART, offsets, 1);
    part[PART - 1] = part[offsets[1]] = (char)rank;
    if (rank == 1)
        whole[8] = part[PART] = 42;
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(whole[8] == 42 && part[PART] == 42);
    EXPECT(part[PART - 1] == rank && part[offsets[1]] == rank);
    SMPI_SHARED_FREE((void *)whole);
    SMPI_SHARED_FREE((void *)part);

    if (rank == 1)
        SMPI_SHARED_CALL(make_number, "a", 1);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(*(int *)SMPI_SHARED_CALL(make_number, "a", 2) == 1);
    EXPECT(*(int *)SMPI_SHARED_CALL(make_number, "b", 3) == 3);
}

/* Takes 2 ms of the real processor. */
static int work(void)
{
    struct timespec start, now;
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &start);
    do
        syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < 2000000);
    return 1;
}

static void check_sampling(void)
{
    int runs = 0;
    EXPECT_TAKES(
        1000 * 0.004, 0.5, SMPI_SAMPLE_LOCAL(int i = 0, i < 1000, i++, 10, -1) { runs += work(); });
    EXPECT(runs == 10);

    runs = 0;
    SMPI_SAMPLE_LOCAL(int i = 0, i < 1000, i++, 500, 0.2)
    {
        runs += work();
    }
    EXPECT(runs >= 2 && runs < 500);

    runs = 0;
    for (int tag = 0; tag < 2; tag++)
        SMPI_SAMPLE_GLOBAL_TAG(int i = 0, i < 100, i++, 3, -1, tag ? "one" : "other")
        {
            runs += work();
        }
    MPI_Allreduce(MPI_IN_PLACE, &runs, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT(runs == 6);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    EXPECT(atoi(getenv("SMPI_GLOBAL_SIZE")) == size);
    check_execution();
    check_sharing();
    check_sampling();
    return MPI_Finalize();
}
