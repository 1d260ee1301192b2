/* Rank 1 goes wrong in the way that the argument names. The test finds lines by their comments. */
#include <err.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-*,misc-no-recursion): the faults are the point */
static int *volatile nowhere;
static volatile int zero;
static volatile size_t too_much = (size_t)1 << 60;

static int recurse(int depth)
{ /* recursion */
    volatile char frame[512];
    frame[0] = (char)depth;
    return zero ? 0 : recurse(depth + 1) + frame[0];
}

__attribute__((noinline)) static int use_large_frame(void)
{
    volatile char frame[12 << 20];
    frame[0] = 0; /* frame */
    return frame[zero];
}

static void go_wrong(const char *how)
{
    if (strcmp(how, "null") == 0)
        *nowhere = 1; /* null */
    if (strcmp(how, "library") == 0)
        zero = (int)strlen((const char *)nowhere); /* library */
    if (strcmp(how, "abort") == 0)
        abort(); /* abort */
    if (strcmp(how, "pointer") == 0)
        ((void (*)(void))nowhere)(); /* pointer */
    if (strcmp(how, "buffer") == 0)
        MPI_Send(nowhere + 4, 4, MPI_INT, 0, 0, MPI_COMM_WORLD); /* buffer */
    if (strcmp(how, "memory") == 0)
        *(nowhere = malloc(too_much)) = 1; /* memory */
    if (strcmp(how, "heap") == 0) {
        nowhere = malloc(1 << 16);
        memset(nowhere, 0xff, ((size_t)1 << 16) + 16 + (size_t)zero);
        free(nowhere); /* heap */
    }
    if (strcmp(how, "recursion") == 0)
        zero = recurse(0);
    if (strcmp(how, "frame") == 0)
        zero = use_large_frame();
    if (strcmp(how, "errx") == 0)
        errx(3, "giving up");
    if (strcmp(how, "killed") == 0)
        kill((pid_t)syscall(SYS_getpid), SIGKILL); /* as the kernel does when memory runs out */
}
/* NOLINTEND(clang-analyzer-*,misc-no-recursion) */

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
        printf("last words\n");
        go_wrong(argv[1]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
