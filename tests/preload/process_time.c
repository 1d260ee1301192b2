/* Clocks, sleeps and computing. */
#include "support/expect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void check_sleeps(void)
{
    struct timeval day_before, day_after;
    struct timespec before, after;
    time_t date = time(NULL);
    clock_t ticks = clock();
    gettimeofday(&day_before, NULL);
    clock_gettime(CLOCK_MONOTONIC, &before);
    sleep(1000);
    usleep(250000);
    nanosleep(&(struct timespec){0, 500000000}, NULL);
    clock_gettime(CLOCK_MONOTONIC, &after);
    gettimeofday(&day_after, NULL);
    EXPECT(fabs(seconds_of(after) - seconds_of(before) - 1000.75) < 1e-9);
    EXPECT(day_after.tv_sec - day_before.tv_sec == 1000);
    EXPECT(day_after.tv_usec - day_before.tv_usec == 750000);
    EXPECT(time(NULL) - date == 1000 && clock() - ticks == 1000750000);
    after.tv_sec += 2;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &after, NULL);
}

/* The system call gives real time, which the C library's function does not. */
static double real_processor_time(void)
{
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
    return seconds_of(now);
}

static void fill_large_blocks(void)
{
    size_t size = (size_t)8 << 30;
    char *first = malloc(size), *second = calloc(size, 1), *small = malloc(64);
    EXPECT(first && second && small && first != second);
    first[size - 1] = second[size / 2] = 1;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    *small = *first = (char)rank;
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(*small == (char)rank);
    printf("%d\n", *(volatile char *)first);
    MPI_Barrier(MPI_COMM_WORLD);
    free(realloc(first, 100));
    free(second);
    free(small);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (strcmp(argv[1], "sleep") == 0)
        check_sleeps();
    if (strcmp(argv[1], "watch") == 0)
        while (MPI_Wtime() < 0.25)
            continue;
    if (strcmp(argv[1], "compute") == 0)
        for (double start = real_processor_time(); real_processor_time() < start + 0.05;)
            continue;
    if (strcmp(argv[1], "fold") == 0)
        fill_large_blocks();
    return MPI_Finalize();
}
