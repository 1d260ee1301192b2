/* Runs its arguments as file calls on every rank, and prints the times that they ask for.
 *
 *   open:PATH[:direct|append|sync]   "%" in a path stands for the rank
 *   write:BYTES:COUNT:FIRST:STRIDE, read:...   at FIRST x rank, and then every STRIDE bytes
 *   base:OFFSET              is added to the offsets that follow
 *   sync, close, unlink:PATH, stat:PATH, rename:PATH:NEW, sleep:MICROSECONDS
 *   apart:PATH:NEW           rename and link must fail with EXDEV
 *   only:RANK, all           who makes the calls that follow
 *   time                     a barrier, and the longest time since the last one */
#define _GNU_SOURCE
#include "support/expect.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int rank, fd;
static long base;

static long next_number(void)
{
    return atol(strtok(NULL, ":"));
}

static const char *next_path(void)
{
    static char path[4096];
    const char *pattern = strtok(NULL, ":"), *mark = strchr(pattern, '%');
    if (!mark)
        return pattern;
    snprintf(path, sizeof path, "%.*s%d%s", (int)(mark - pattern), pattern, rank, mark + 1);
    return path;
}

static void transfer(int writing)
{
    long bytes = next_number(), count = next_number(), first = next_number() * rank;
    long stride = next_number();
    char *buffer = malloc((size_t)bytes);
    for (long i = 0; i < count; i++) {
        off_t offset = base + first + i * stride;
        ssize_t moved = writing ? pwrite(fd, buffer, (size_t)bytes, offset)
                                : pread(fd, buffer, (size_t)bytes, offset);
        if (moved < 0 && errno == ENOSPC) {
            printf("full after %ld\n", i);
            break;
        }
        EXPECT(moved == bytes);
    }
    free(buffer);
}

static int next_flag(void)
{
    const char *name = strtok(NULL, ":");
    return !name ? 0 : *name == 'd' ? O_DIRECT : *name == 'a' ? O_APPEND : O_SYNC;
}

static void make_call(const char *name)
{
    struct stat status;
    if (strcmp(name, "open") == 0) {
        const char *path = next_path();
        EXPECT((fd = open(path, O_CREAT | O_RDWR | next_flag(), 0600)) >= 0);
    } else if (strcmp(name, "write") == 0 || strcmp(name, "read") == 0) {
        transfer(*name == 'w');
    } else if (strcmp(name, "base") == 0) {
        base = next_number();
    } else if (strcmp(name, "sync") == 0) {
        EXPECT(fsync(fd) == 0);
    } else if (strcmp(name, "close") == 0) {
        EXPECT(close(fd) == 0);
    } else if (strcmp(name, "unlink") == 0) {
        EXPECT(unlink(next_path()) == 0);
    } else if (strcmp(name, "rename") == 0) {
        const char *path = next_path();
        EXPECT(rename(path, strtok(NULL, ":")) == 0);
    } else if (strcmp(name, "apart") == 0) {
        const char *path = next_path(), *other = strtok(NULL, ":");
        EXPECT(rename(path, other) != 0 && errno == EXDEV);
        EXPECT(link(path, other) != 0 && errno == EXDEV);
    } else if (strcmp(name, "stat") == 0) {
        EXPECT(stat(next_path(), &status) == 0);
    } else {
        EXPECT(strcmp(name, "sleep") == 0 && usleep((useconds_t)next_number()) == 0);
    }
}

static void print_time(double start)
{
    double own = MPI_Wtime() - start, longest;
    MPI_Allreduce(&own, &longest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("time %.9f\n", longest);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double start = MPI_Wtime();
    int active = 1;
    for (int i = 1; i < argc; i++) {
        const char *name = strtok(argv[i], ":");
        if (strcmp(name, "time") == 0) {
            print_time(start);
            start = MPI_Wtime();
        } else if (strcmp(name, "only") == 0 || strcmp(name, "all") == 0) {
            active = *name == 'a' || next_number() == rank;
        } else if (active) {
            make_call(name);
        }
    }
    return MPI_Finalize();
}
