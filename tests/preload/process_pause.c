/* process_pause SECONDS [copy | forever]: sleeps, and then copies its input or goes on sleeping. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    usleep((useconds_t)(strtod(argv[1], NULL) * 1e6));
    const char *then = argc > 2 ? argv[2] : "";
    if (strcmp(then, "copy") == 0)
        for (int next; (next = getchar()) != EOF;)
            putchar(next);
    if (strcmp(then, "forever") == 0)
        for (;;) {
            usleep(1000);
            MPI_Barrier(MPI_COMM_WORLD);
        }
    MPI_Finalize();
    return 0;
}
